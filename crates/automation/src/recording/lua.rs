//! A recording as a Lua script.

use super::Take;

pub(super) fn script(takes: &[Take]) -> String {
    let mut script = String::from(
        "#!/usr/bin/env -S sessmux run\nlocal s = assert(session, \"name hosts after the script, or a pane with -t\")\n\n",
    );
    for Take { question, wait, timeout, text } in takes {
        if let Some(pattern) = wait {
            let options = timeout.map(|time| format!(", {{ timeout = {} }}", time.as_secs()));
            script +=
                &format!("s:expect({}{})\n", long_string(pattern), options.unwrap_or_default());
        }
        script += &match text.as_deref().map(|text| (text, text.strip_suffix('\r'))) {
            None => format!("s:sendline(secret{{ ask = {} }})\n", string(question)),
            Some((_, Some(line))) => format!("s:sendline({})\n", string(line)),
            Some((text, None)) => format!("s:send({})\n", string(text)),
        };
    }
    // Or the session would be closed under the last command.
    let first = takes.first().and_then(|take| take.wait.as_deref());
    if let Some(prompt) = first.filter(|_| {
        takes.last().is_some_and(|it| it.text.as_ref().is_none_or(|text| text.ends_with('\r')))
    }) {
        script += &format!("s:try_expect({})\n", long_string(prompt));
    }
    script
}

/// For patterns, whose backslashes are to stay as they are.
fn long_string(text: &str) -> String {
    let fits = |level: &String| !format!("{text}]").contains(&format!("]{level}]"));
    let level = (0..).map(|count| "=".repeat(count)).find(fits).unwrap_or_default();
    format!("[{level}[{text}]{level}]")
}

fn string(text: &str) -> String {
    let escape = |character: char| match character {
        '"' | '\\' => format!("\\{character}"),
        '\0'..' ' | '\x7f' => format!("\\x{:02x}", character as u8),
        _ => character.into(),
    };
    format!("\"{}\"", text.chars().map(escape).collect::<String>())
}

#[test]
fn any_text_comes_back_from_lua_unchanged() {
    let lua = mlua::Lua::new();
    for text in [r"a\]", "]]x]=]", "say \"é\"\\\x1b1\t"] {
        for literal in [string(text), long_string(text)] {
            assert_eq!(lua.load(format!("return {literal}")).eval::<String>().unwrap(), text);
        }
    }
}
