//! What ansible.cfg says about connections, where a project often keeps its jump host.

use super::data::Data;
use super::model::Layer;

/// A section, a key, and the variable that overrides it.
const KEYS: [(&str, &str, &str); 8] = [
    ("defaults", "remote_user", "ansible_user"),
    ("defaults", "remote_port", "ansible_port"),
    ("defaults", "private_key_file", "ansible_private_key_file"),
    ("defaults", "transport", "ansible_connection"),
    ("ssh_connection", "ssh_args", "ansible_ssh_args"),
    ("ssh_connection", "ssh_common_args", "ansible_ssh_common_args"),
    ("ssh_connection", "ssh_extra_args", "ansible_ssh_extra_args"),
    ("ssh_connection", "ssh_executable", "ansible_ssh_executable"),
];

pub(super) fn fill(layer: &mut Layer, text: &str) {
    let (mut section, mut found) = ("", Vec::<(&str, String, String)>::new());
    let mut key_indent = None;
    for line in text.lines() {
        let bare = line.split(" ;").next().unwrap_or_default().trim();
        let indent = line.len() - line.trim_start().len();
        if bare.is_empty() || bare.starts_with(['#', ';']) {
            continue;
        }
        // A line that is indented further continues the value.
        if let Some((.., value)) =
            found.last_mut().filter(|_| key_indent.is_some_and(|it| indent > it))
        {
            *value += &format!(" {bare}");
        } else if let Some((name, _)) = bare.strip_prefix('[').and_then(|it| it.split_once(']')) {
            (section, key_indent) = (name, None);
        } else if let Some((key, value)) = bare.split_once(['=', ':']) {
            found.push((section, key.trim().to_ascii_lowercase(), value.trim().into()));
            key_indent = Some(indent);
        }
    }
    for (section, key, value) in found {
        if let Some((.., name)) = KEYS.iter().find(|it| (it.0, it.1) == (section, &key)) {
            let quoted =
                ['"', '\''].iter().find_map(|&it| value.strip_prefix(it)?.strip_suffix(it));
            layer.set(name, Data::Raw(quoted.unwrap_or(&value).into()));
        }
    }
}
