//! Sending text with pauses, and learning when it is out.

use bytes::Bytes;
use sessmux_inventory::Pacing;
use tokio::sync::oneshot;

use super::{Input, Line, Refusal};

/// Tells whether a text was written to its end, or dropped before that.
pub struct Receipt(oneshot::Receiver<()>);

impl Receipt {
    /// Waits for either. Cancel-safe, but it answers only once.
    pub async fn is_written(&mut self) -> bool {
        (&mut self.0).await.is_ok()
    }
}

impl Line {
    /// Whether text is still going out with pauses.
    pub fn is_pacing(&self) -> bool {
        let control = self.session.control.lock();
        control.is_on(&self.connection) && control.queue.is_paced()
    }

    pub(super) fn send_paced_if(
        &self,
        text: Bytes,
        pacing: Pacing,
        is_wanted: impl FnOnce() -> bool,
    ) -> Result<Receipt, Refusal> {
        let mut control = self.session.control.lock();
        if !control.is_on(&self.connection) {
            return Err(Refusal::NotConnected);
        }
        if !is_wanted() {
            return Err(Refusal::TakenOver);
        }
        control.check_room(&text)?;
        let (written, receipt) = oneshot::channel();
        control.draft.note(&Input::Text(text.clone()), &text);
        control.queue.push_paced(text, pacing, Some(written));
        control.is_scripted = true;
        self.session.note_screen(&mut control);
        self.session.flush();
        Ok(Receipt(receipt))
    }
}
