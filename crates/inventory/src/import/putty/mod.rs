use super::harvest::Harvest;
use super::source::Source;
use crate::Error;

pub(super) fn read(source: &Source) -> Result<Harvest, Error> {
    Err(super::source::fault(&source.path, "not yet"))
}
