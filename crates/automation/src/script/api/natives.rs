//! Handing Rust functions to the prelude.

use std::sync::Arc;

use mlua::{Error, FromLuaMulti, Function, IntoLuaMulti, Lua, MultiValue, Table};
use tokio::runtime::Handle;

use crate::script::realm::Realm;

pub(super) struct Natives<'a> {
    pub(super) lua: &'a Lua,
    pub(super) realm: &'a Arc<Realm>,
    pub(super) table: Table,
    waiting: Table,
}

impl<'a> Natives<'a> {
    pub(super) fn new(lua: &'a Lua, realm: &'a Arc<Realm>) -> mlua::Result<Self> {
        let natives = Self { lua, realm, table: lua.create_table()?, waiting: lua.create_table()? };
        natives.table.set("waiting", &natives.waiting)?;
        // Where Lua cannot yield, as in a callback of `gsub`, a wait takes a thread.
        natives.add("block", |_, realm, (function, arguments): (Function, MultiValue)| {
            let call = realm.halt.pace(function.call_async::<MultiValue>(arguments));
            let results = tokio::task::block_in_place(|| Handle::current().block_on(call));
            results.map_err(|error| super::describe(&error))
        })?;
        Ok(natives)
    }

    /// It fails once the script is ending, as do those that wait.
    pub(super) fn add<A: FromLuaMulti, R: IntoLuaMulti>(
        &self,
        name: &str,
        function: impl Fn(&Lua, &Arc<Realm>, A) -> Result<R, String> + Send + 'static,
    ) -> mlua::Result<()> {
        let realm = self.realm.clone();
        let native = move |lua: &Lua, arguments| match realm.halt.is_ending() {
            true => Err(Error::RuntimeError(realm.halt.reason())),
            false => function(lua, &realm, arguments).map_err(Error::RuntimeError),
        };
        self.table.set(name, self.lua.create_function(native)?)
    }

    /// The future gets no `Lua`, which it would keep alive from inside.
    pub(super) fn add_waiting<A, R, F>(
        &self,
        name: &str,
        function: impl Fn(Arc<Realm>, A) -> F + Send + 'static,
    ) -> mlua::Result<()>
    where
        A: FromLuaMulti,
        R: IntoLuaMulti + Send,
        F: Future<Output = Result<R, String>> + Send + 'static,
    {
        let realm = self.realm.clone();
        let native = move |_, arguments| {
            let (realm, work) = (realm.clone(), function(realm.clone(), arguments));
            async move {
                match realm.halt.is_ending() {
                    true => Err(realm.halt.reason()),
                    false => realm.halt.unless_stopped(work).await.flatten(),
                }
                .map_err(Error::RuntimeError)
            }
        };
        self.waiting.set(name, self.lua.create_async_function(native)?)
    }
}
