//! The state of each receiver of a broadcast, at one moment.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::mux::Receivers;
use crate::phrase::short_list;
use crate::session::Audience;
use crate::{PaneId, Posture, Refusal, Session, State};

/// A list of hosts is cut short after this many characters.
const LONGEST_NAMES: usize = 40;

pub(crate) struct Survey {
    /// Those that would take a key, and those whose question it may be meant for.
    postures: BTreeMap<PaneId, (Posture, Arc<Session>)>,
    focus: PaneId,
    /// Some sit this line out.
    has_absent: bool,
}

/// Why keys are held, and what can be done with them.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Divergence {
    /// Who is in which state, the fewest first.
    pub who: String,
    /// The state of the focused pane.
    pub like: Posture,
    /// How many receivers are in that state.
    pub alike: usize,
    /// How many there are.
    pub all: usize,
    /// How many other members are asking to log in.
    pub asking: usize,
}

impl Survey {
    pub(crate) fn of(receivers: &Receivers) -> Self {
        let mut has_absent = false;
        let postures = receivers.all.iter().filter_map(|session| {
            let admitted = session.admits(&Audience::Program);
            has_absent |= admitted == Err(Refusal::PassedOver);
            let posture = match admitted {
                Ok(()) => session.posture(),
                Err(_) if session.state() == State::Asking => Posture::Asking,
                Err(_) => return None,
            };
            Some((session.id(), (posture, session.clone())))
        });
        let postures = postures.collect();
        Self { postures, focus: receivers.focus.id(), has_absent }
    }

    fn all(&self) -> impl Iterator<Item = (PaneId, Posture)> {
        self.postures.iter().map(|(pane, (posture, _))| (*pane, *posture))
    }

    pub(super) fn posture(&self, pane: PaneId) -> Option<Posture> {
        Some(self.postures.get(&pane)?.0)
    }

    /// That of `pane`, or the commonest if it takes no keys. What was typed at a password prompt
    /// stays a password, wherever the focus goes.
    pub(super) fn posture_like(&self, pane: PaneId) -> Posture {
        let typed_at = self.posture(self.focus).filter(|it| *it == Posture::Password);
        let by_size = || self.camps().into_iter().rev().map(|(posture, _)| posture);
        let takes_keys = |posture: &Posture| *posture != Posture::Asking;
        let own = typed_at.or(self.posture(pane)).filter(takes_keys);
        own.or_else(|| by_size().find(takes_keys)).unwrap_or(Posture::Shell)
    }

    pub(super) fn first(&self, posture: Posture) -> Option<PaneId> {
        self.all().find(|(_, own)| *own == posture).map(|(pane, _)| pane)
    }

    fn count(&self, posture: Posture) -> usize {
        self.all().filter(|(_, own)| *own == posture).count()
    }

    pub(super) fn focus_posture(&self) -> Posture {
        self.posture_like(self.focus)
    }

    pub(super) fn has(&self, posture: Posture) -> bool {
        self.first(posture).is_some()
    }

    pub(super) fn is_uniform(&self) -> bool {
        self.all().zip(self.all().skip(1)).all(|((_, one), (_, next))| one == next)
    }

    pub(super) fn is_complete(&self) -> bool {
        !self.has_absent
    }

    /// Whether no pane has joined since `earlier`.
    pub(super) fn is_within(&self, earlier: &Self) -> bool {
        self.all().all(|(pane, _)| earlier.posture(pane).is_some())
    }

    /// Whether each pane is as it was.
    pub(super) fn is_as_in(&self, earlier: &Self) -> bool {
        self.all().all(|(pane, posture)| earlier.posture(pane) == Some(posture))
    }

    pub(super) fn has_left_password_prompt(&self, now: &Self) -> bool {
        let has_left = |(pane, posture)| {
            posture != Posture::Password && self.posture(pane) == Some(Posture::Password)
        };
        self.has(Posture::Password) && (!now.has(Posture::Password) || now.all().any(has_left))
    }

    pub(super) fn leave_out_logins(&mut self) {
        self.postures.retain(|_, (posture, _)| *posture != Posture::Asking);
    }

    pub(super) fn forgive_reconnections(&mut self) {
        let postures = self.postures.values_mut().map(|(posture, _)| posture);
        postures
            .filter(|posture| **posture == Posture::Reconnected)
            .for_each(|posture| *posture = Posture::Shell);
    }

    /// The hosts in each state, the fewest first.
    fn camps(&self) -> Vec<(Posture, Vec<&str>)> {
        let mut camps = BTreeMap::<_, Vec<_>>::new();
        self.postures.values().for_each(|(posture, session)| {
            camps.entry(*posture).or_default().push(session.label())
        });
        let mut camps = Vec::from_iter(camps);
        camps.sort_by_key(|(_, names)| names.len());
        camps
    }

    pub(crate) fn describe(&self, focus: PaneId) -> Divergence {
        let like = self.posture_like(focus);
        let describe = |(posture, names): (Posture, Vec<&str>)| {
            let verb = if names.len() == 1 { "is" } else { "are" };
            format!("{} {verb} {posture}", short_list(&names, LONGEST_NAMES))
        };
        Divergence {
            who: Vec::from_iter(self.camps().into_iter().map(describe)).join("; "),
            like,
            alike: self.count(like),
            all: self.postures.len() - self.count(Posture::Asking),
            asking: self.count(Posture::Asking),
        }
    }
}
