//! Templates such as `{name}.example.com`. What a field stands for is up to the caller.

/// A placeholder.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Field<'a> {
    Name,
    Address,
    Port,
    User,
    Index,
    Date,
    Time,
    Var(&'a str),
    Env(&'a str),
    Ask(&'a str),
}

/// Fills in the fields of `template`. Values are not searched for fields again.
pub(crate) fn render(
    template: &str,
    value: impl Fn(Field) -> Result<String, String>,
) -> Result<String, String> {
    fill(template, |field, _| value(field))
}

/// Like [`render`], but each value reaches `/bin/sh` as plain text.
pub(crate) fn render_command(
    template: &str,
    value: impl Fn(Field) -> Result<String, String>,
) -> Result<String, String> {
    fill(template, |field, before| quote(value(field)?, before))
}

/// The labels of the `{ask.LABEL}` fields in a template.
pub fn questions(template: &str) -> Vec<String> {
    let labels = std::cell::RefCell::new(Vec::new());
    _ = render(template, |field| {
        if let Field::Ask(label) = field {
            labels.borrow_mut().push(label.to_owned());
        }
        Ok(String::new())
    });
    labels.take()
}

/// A template that gives `text`.
pub(crate) fn escape(text: &str) -> String {
    let (mut template, mut rest) = (String::new(), text);
    while let Some(start) = rest.find('{') {
        template += &rest[..start];
        let after_dollar = template.trim_end_matches('{').ends_with('$');
        let length = field_at(&rest[start..]).filter(|_| !after_dollar).map(|(_, length)| length);
        match length {
            Some(length) => template += &format!("{{{}}}", &rest[start..start + length]),
            None => template.push('{'),
        }
        rest = &rest[start + length.unwrap_or(1)..];
    }
    template + rest
}

/// `value` also gets the part of the template that precedes the field.
fn fill(
    template: &str,
    value: impl Fn(Field, &str) -> Result<String, String>,
) -> Result<String, String> {
    let mut output = String::new();
    let mut rest = template;
    while let Some(start) = rest.find('{') {
        output.push_str(&rest[..start]);
        rest = &rest[start..];
        let before = &template[..template.len() - rest.len()];
        let escaped =
            field_at(&rest[1..]).filter(|&(_, length)| rest[1 + length..].starts_with('}'));
        let used = if before.ends_with('$') {
            let braces = rest.bytes().take_while(|&c| c == b'{').count();
            output.push_str(&rest[..braces]);
            braces
        } else if let Some((_, length)) = escaped {
            output.push_str(&rest[1..=length]);
            length + 2
        } else if let Some((field, length)) = field_at(rest) {
            output.push_str(&value(field, before)?);
            length
        } else {
            output.push('{');
            1
        };
        rest = &rest[used..];
    }
    Ok(output + rest)
}

/// The field that `text` starts with, and its length with the braces.
fn field_at(text: &str) -> Option<(Field<'_>, usize)> {
    let text = text.strip_prefix('{')?;
    let end = text.find(['{', '}']).filter(|&end| text[end..].starts_with('}'))?;
    let field = match (&text[..end], text[..end].split_once('.')) {
        ("name", _) => Field::Name,
        ("address", _) => Field::Address,
        ("port", _) => Field::Port,
        ("user", _) => Field::User,
        ("index", _) => Field::Index,
        ("date", _) => Field::Date,
        ("time", _) => Field::Time,
        (_, Some(("var", name))) => Field::Var(name),
        (_, Some(("env", name))) => Field::Env(name),
        (_, Some(("ask", label))) => Field::Ask(label),
        _ => return None,
    };
    Some((field, end + 2))
}

/// Quotes `value` for the place in a command that follows `before`.
fn quote(value: String, before: &str) -> Result<String, String> {
    if !value.is_empty() && value.chars().all(|c| c.is_alphanumeric() || "_-./:@%+".contains(c)) {
        return Ok(value);
    }
    let (mut open, mut escaping) = (None, false);
    for c in before.chars() {
        match (c, open) {
            _ if escaping => escaping = false,
            ('\\', None | Some('"')) => escaping = true,
            ('\'' | '"', None) => open = Some(c),
            _ if open == Some(c) => open = None,
            _ => {}
        }
    }
    // These nest or change the rules of quoting, and only a whole shell parser could follow them.
    if escaping || ["$(", "`", "<<", "$'", "\n"].iter().any(|mark| before.contains(mark)) {
        return Err("a value with special characters cannot be quoted safely at that place in \
                    the command; pass it to a script as a plain argument"
            .into());
    }
    let quoted = shlex::try_quote(&value).map_err(|_| "a value holds a NUL byte; remove it")?;
    Ok(match open {
        Some(mark) => format!("{mark}{quoted}{mark}"),
        None => quoted.into_owned(),
    })
}

#[cfg(test)]
mod tests {
    use std::process::Command;

    use proptest::prelude::*;

    use super::*;

    #[test]
    fn fills_fields_once_and_leaves_other_braces() {
        let value = |field: Field| Ok(if field == Field::Name { "web1" } else { "{name}" }.into());
        for (template, text) in
            [("{name}.{var.x}", "web1.{name}"), ("{{name}}", "{name}"), ("{a,{name}}", "{a,web1}")]
        {
            assert_eq!(render(template, value).unwrap(), text);
        }
        for text in ["awk '{print $1}'", "${name}", "${{name}}", "{{.Names}}", "{name", "{}", "{é"]
        {
            assert_eq!(render(text, value).unwrap(), text);
        }
    }

    #[test]
    fn refuses_a_special_value_where_quoting_is_in_doubt() {
        let template = r#"echo "$(cat {name})""#;
        assert!(render_command(template, |_| Ok("a;b".into())).is_err());
        assert_eq!(render_command(template, |_| Ok("ab".into())).unwrap(), r#"echo "$(cat ab)""#);
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 64, ..crate::seeded() })]

        #[test]
        fn a_value_reaches_the_shell_as_text(value in "[a é'\"$`\\\\;*~#!()\n]{0,8}") {
            let template = r#"printf '<%s>' {name} '{name}' "{name}" "'{name}""#;
            let command = render_command(template, |_| Ok(value.clone())).unwrap();
            let output = Command::new("/bin/sh").args(["-c", &command]).output().unwrap();
            let expected = format!("<{value}><{value}><{value}><'{value}>");
            prop_assert_eq!(String::from_utf8(output.stdout).unwrap(), expected);
        }

        #[test]
        fn escaped_text_is_given_back(text in r"(\{|\}|\$|name|\{name\}|a){0,10}") {
            prop_assert_eq!(render(&escape(&text), |_| Err("a field".into())), Ok(text));
        }

        #[test]
        fn text_without_fields_is_unchanged(text in "[{}$é.a ]{0,20}") {
            prop_assert_eq!(render(&text, |_| Err("a field".into())), Ok(text));
        }
    }
}
