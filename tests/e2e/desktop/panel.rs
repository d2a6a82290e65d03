//! A private session bus, and a desktop's panel on it.

use std::collections::HashMap;
use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc;

use sessmux_harness::{DEADLINE, wait_until};
use tokio::runtime::Runtime;
use zbus::zvariant::{DynamicType, OwnedValue, Value};

use crate::user::User;

const WATCHER: &str = "org.kde.StatusNotifierWatcher";

/// A process that ends with the test.
pub(super) struct Running(pub(super) Child);

impl Drop for Running {
    fn drop(&mut self) {
        _ = self.0.kill();
        _ = self.0.wait();
    }
}

pub(super) fn bus_address(user: &User) -> String {
    format!("unix:path={}/bus", user.home.path().display())
}

/// It can start no service.
pub(super) fn start_bus(user: &User) -> Running {
    let config = format!(
        "<busconfig><type>session</type><listen>{}</listen><policy context='default'>\
         <allow own='*'/><allow send_destination='*'/><allow receive_sender='*'/></policy></busconfig>",
        bus_address(user)
    );
    let mut command = Command::new("dbus-daemon");
    command.args(["--nofork", "--print-address", "--config-file"]);
    command.arg(user.home.write("bus.conf", config)).stdout(Stdio::piped()).stderr(Stdio::null());
    let mut bus = Running(command.spawn().expect("tests/run installs dbus-daemon"));
    BufReader::new(bus.0.stdout.as_mut().unwrap()).read_line(&mut String::new()).unwrap();
    bus
}

struct Watcher(mpsc::Sender<String>);

#[zbus::interface(name = "org.kde.StatusNotifierWatcher")]
impl Watcher {
    fn register_status_notifier_item(&self, service: String) {
        _ = self.0.send(service);
    }

    #[zbus(property)]
    fn is_status_notifier_host_registered(&self) -> bool {
        true
    }
}

pub(super) struct Panel {
    connection: zbus::Connection,
    item: String,
    runtime: Runtime,
}

/// An item of the menu, by the labels on the way to it.
pub(super) struct Row {
    pub(super) path: String,
    pub(super) id: i32,
    pub(super) children: usize,
}

type Layout = (i32, HashMap<String, OwnedValue>, Vec<OwnedValue>);

impl Panel {
    /// Waits for an item to register, once `started` has been called.
    pub(super) fn start<T>(user: &User, started: impl FnOnce() -> T) -> (Self, T) {
        let (runtime, (sender, items)) = (Runtime::new().unwrap(), mpsc::channel());
        let connect = async {
            let builder = zbus::connection::Builder::address(&*bus_address(user))?;
            builder
                .serve_at("/StatusNotifierWatcher", Watcher(sender))?
                .name(WATCHER)?
                .build()
                .await
        };
        let (connection, result) = (runtime.block_on(connect).unwrap(), started());
        (Self { connection, item: items.recv_timeout(DEADLINE).unwrap(), runtime }, result)
    }

    fn call(
        &self,
        (path, interface, method): (&str, &str, &str),
        body: &(impl serde::Serialize + DynamicType),
    ) -> zbus::Result<zbus::Message> {
        let item = Some(self.item.as_str());
        self.runtime.block_on(self.connection.call_method(
            item,
            path,
            Some(interface),
            method,
            body,
        ))
    }

    pub(super) fn property(&self, name: &str) -> OwnedValue {
        let get = ("/StatusNotifierItem", "org.freedesktop.DBus.Properties", "Get");
        let reply = self.call(get, &("org.kde.StatusNotifierItem", name)).unwrap();
        reply.body().deserialize().unwrap()
    }

    pub(super) fn open_menu(&self) -> Vec<Row> {
        self.call(menu("AboutToShow"), &0).unwrap();
        let reply = self.call(menu("GetLayout"), &(0, -1, [""; 0].as_slice())).unwrap();
        let (_, root): (u32, Layout) = reply.body().deserialize().unwrap();
        let mut rows = Vec::new();
        walk(root.2, "", &mut rows);
        rows
    }

    pub(super) fn click_on(&self, rows: &[Row], path: &str) {
        let row = rows.iter().find(|row| row.path == path).unwrap_or_else(|| {
            panic!("{path} is not in {:?}", Vec::from_iter(rows.iter().map(|row| &row.path)))
        });
        // Quitting may leave no time to reply.
        _ = self.call(menu("Event"), &(row.id, "clicked", Value::from(0), 0_u32));
    }

    /// The menu leaves out the workspaces of a server that is slow to answer, so it is opened anew.
    pub(super) fn open_menu_with(&self, start: &str) -> Vec<Row> {
        let mut rows = Vec::new();
        wait_until(&format!("{start} in the menu"), || {
            rows = self.open_menu();
            rows.iter().any(|row| row.path.starts_with(start))
        });
        rows
    }

    pub(super) fn click(&self, path: &str) {
        self.click_on(&self.open_menu_with(path), path);
    }
}

fn menu(method: &str) -> (&str, &str, &str) {
    ("/MenuBar", "com.canonical.dbusmenu", method)
}

fn walk(children: Vec<OwnedValue>, above: &str, rows: &mut Vec<Row>) {
    for child in children {
        let (id, properties, children) = Layout::try_from(child).unwrap();
        let Some(label) = properties.get("label") else { continue };
        let path = format!("{above}{}", <&str>::try_from(label).unwrap());
        rows.push(Row { path: path.clone(), id, children: children.len() });
        walk(children, &(path + " > "), rows);
    }
}
