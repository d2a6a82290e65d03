//! Setting and removing keys without losing the comments around them.

use toml_edit::{Array, Decor, InlineTable, Item, KeyMut, RawString, Table, TableLike, Value};

use super::gaps::rearrange;
use crate::config::typed;

/// Ends a value or header that is to be left out. Removing its item would take the comments above
/// it along. No TOML holds this character.
const GONE: &str = "\u{1}";

/// Sets a key of a table. The comments around an old value stay, as do those of its parts that
/// the new one has too.
pub(super) fn put(table: &mut Item, key: &str, mut value: Value) {
    let Some(table) = table.as_table_like_mut() else { return };
    let Some((mut key, old)) = table.get_key_value_mut(key) else {
        table.insert(key, Item::Value(value));
        return;
    };
    let has_lines = !old.is_value() || is_dotted(old) || old.to_string().contains('\n');
    match (&mut *old, &value) {
        (Item::Value(Value::Array(old)), Value::Array(new)) if has_lines => refill(old, new),
        (old, Value::InlineTable(new)) if has_lines && old.is_table_like() && !new.is_empty() => {
            keys(old).iter().filter(|it| !new.contains_key(it)).for_each(|it| erase(old, it));
            new.iter().for_each(|(key, value)| put(old, key, typed::bare(value.clone())));
        }
        (Item::Value(old), _) if !old.as_inline_table().is_some_and(InlineTable::is_dotted) => {
            *value.decor_mut() = old.decor().clone();
            *old = value;
        }
        (old, _) => {
            *key.leaf_decor_mut() = Decor::new(above(old), " ");
            let dotted = old.as_table_like().filter(|it| it.is_dotted());
            let last = dotted.and_then(|it| it.get_values().pop());
            let rest = last.map_or("", |(_, last)| text(last.decor().suffix()));
            value.decor_mut().set_suffix(rest.trim_end_matches(GONE));
            *old = Item::Value(value);
        }
    }
}

/// Removes a key of a table, once the text has been through [`sweep`] and [`without_gone_lines`].
/// The comments above it stay.
pub(super) fn erase(table: &mut Item, key: &str) {
    let Some(item) = table.as_table_like_mut().and_then(|it| it.get_mut(key)) else { return };
    match item {
        _ if is_implied(item) => keys(item).iter().for_each(|key| erase(item, key)),
        Item::Table(inner) => {
            inner.clear();
            inner.decor_mut().set_suffix(GONE);
        }
        Item::ArrayOfTables(list) => {
            let mut first = list.get(0).cloned().unwrap_or_else(Table::new);
            first.clear();
            first.decor_mut().set_suffix(GONE);
            *item = Item::Table(first);
        }
        Item::Value(value) => {
            *value =
                Value::from(0).decorated("", format!("{}{GONE}", text(value.decor().suffix())));
        }
        Item::None => {}
    }
}

/// Spells out a table that only its keys implied, if they have all been erased.
pub(super) fn keep(table: &mut Item, key: &str) {
    match &mut table[key] {
        item if !is_gone(item) => {}
        Item::Table(inner) if !inner.is_dotted() => inner.set_implicit(false),
        _ => put(table, key, InlineTable::new().into()),
    }
}

fn is_dotted(item: &Item) -> bool {
    item.as_table_like().is_some_and(TableLike::is_dotted)
}

/// Whether it is a table with no header or braces of its own.
fn is_implied(item: &Item) -> bool {
    is_dotted(item) || item.as_table().is_some_and(Table::is_implicit)
}

fn is_gone(item: &Item) -> bool {
    match item {
        _ if is_implied(item) => keys(item).iter().all(|key| is_gone(&item[key])),
        Item::Table(table) => is_marked(table.decor()),
        _ => item.as_value().is_some_and(|value| is_marked(value.decor())),
    }
}

fn is_marked(decor: &Decor) -> bool {
    text(decor.suffix()).ends_with(GONE)
}

fn keys(item: &Item) -> Vec<String> {
    item.as_table_like().into_iter().flat_map(TableLike::iter).map(|it| it.0.into()).collect()
}

fn text(raw: Option<&RawString>) -> &str {
    raw.and_then(RawString::as_str).unwrap_or_default()
}

/// What stands above a header or dotted keys, for the one line that replaces them.
fn above(item: &Item) -> String {
    let header = |table: &Table| {
        Some(text(table.decor().prefix())).filter(|it| it.contains('#')).unwrap_or("").to_owned()
    };
    match (item, item.as_table_like()) {
        (_, Some(table)) if table.is_dotted() => {
            let values = table.get_values();
            let keys = values.iter().filter_map(|(path, _)| path.last());
            let all = keys.map(|key| text(key.leaf_decor().prefix())).enumerate();
            all.filter(|(at, it)| *at == 0 || it.contains('#')).map(|(_, it)| it).collect()
        }
        (Item::Table(table), _) => header(table),
        (Item::ArrayOfTables(list), _) => list.get(0).map(header).unwrap_or_default(),
        _ => String::new(),
    }
}

/// Gives a list of several lines other items.
fn refill(list: &mut Array, new: &Array) {
    let meaning =
        |it: &Value| it.as_str().map_or_else(|| typed::bare(it.clone()).to_string(), Into::into);
    let mut unused = Vec::from_iter(list.iter().map(meaning).map(Some));
    let order = Vec::from_iter(new.iter().map(meaning).map(|wanted| {
        unused.iter_mut().position(|own| own.take_if(|own| *own == wanted).is_some())
    }));
    let gaps = between(list.iter().map(|it| (it.decor(), it.decor())), list.trailing());
    let mut gaps = rearrange(&gaps, &order);
    list.set_trailing(gaps.pop().unwrap_or_default());
    let items =
        new.iter().zip(order).map(|(new, old)| old.and_then(|at| list.get(at)).unwrap_or(new));
    let items = Vec::from_iter(items.zip(gaps).map(|(item, gap)| item.clone().decorated(gap, "")));
    list.clear();
    items.into_iter().for_each(|item| list.push_formatted(item));
}

/// The gaps around items, from what starts and what ends each.
fn between<'a>(
    items: impl Iterator<Item = (&'a Decor, &'a Decor)>,
    end: &RawString,
) -> Vec<String> {
    let (mut gaps, mut rest) = (Vec::new(), "");
    for (first, last) in items {
        gaps.push(format!("{rest}{}", text(first.prefix())));
        rest = text(last.suffix()).trim_end_matches(GONE);
    }
    gaps.push(format!("{rest}{}", text(Some(end))));
    gaps
}

/// Takes erased keys out of inline tables, and lays out the new keys there as the old ones are.
pub(super) fn sweep(item: &mut Item) {
    let Some(table) = item.as_table_like_mut() else { return };
    table.iter_mut().for_each(|(_, inner)| sweep(inner));
    let Some(table) = item.as_inline_table_mut().filter(|it| !it.is_dotted()) else { return };
    let (mut old, mut order) = (Vec::new(), Vec::new());
    for (path, value) in table.get_values() {
        let key = path.last().map(|key| key.leaf_decor()).filter(|it| it.prefix().is_some());
        if !is_marked(value.decor()) {
            order.push(key.map(|_| old.len()));
        }
        old.extend(key.map(|key| (key, value.decor())));
    }
    if old.is_empty() || order.iter().copied().eq((0..old.len()).map(Some)) {
        return;
    }
    let mut gaps = rearrange(&between(old.into_iter(), table.trailing()), &order);
    let end = gaps.pop().filter(|end| !order.is_empty() || end.contains('\n'));
    table.set_trailing(end.unwrap_or_default());
    let mut gaps = gaps.into_iter();
    retain_leaves(table, &mut |mut key, value| {
        key.leaf_decor_mut().set_prefix(gaps.next().unwrap_or_default());
        value.decor_mut().set_suffix("");
    });
}

/// Drops the erased keys, dotted ones too, and visits the others.
fn retain_leaves(table: &mut InlineTable, visit: &mut impl FnMut(KeyMut, &mut Value)) {
    table.retain(|_, value| !is_marked(value.decor()));
    for (key, value) in table.iter_mut() {
        match value {
            Value::InlineTable(inner) if inner.is_dotted() => retain_leaves(inner, visit),
            _ => visit(key, value),
        }
    }
    table.retain(|_, value| {
        !value.as_inline_table().is_some_and(|it| it.is_dotted() && it.is_empty())
    });
}

/// A blank line beside one that goes is dropped too, where it would part nothing any more.
pub(super) fn without_gone_lines(text: &str) -> String {
    let (mut kept, mut is_after_gap) = (Vec::<&str>::new(), false);
    for line in text.lines() {
        if line.ends_with(GONE) {
            is_after_gap = kept.last().is_none_or(|last| last.is_empty());
        } else if !(std::mem::take(&mut is_after_gap) && line.is_empty()) {
            kept.push(line);
        }
    }
    if is_after_gap {
        kept.pop();
    }
    kept.into_iter().flat_map(|line| [line, "\n"]).collect()
}
