//! The window title and its stack.

/// Pushing onto a full stack forgets the oldest title.
const MAX_STACK: usize = 10;

#[derive(Default)]
pub(crate) struct Title {
    current: String,
    stack: Vec<String>,
}

impl Title {
    pub(crate) fn current(&self) -> &str {
        &self.current
    }

    pub(super) fn set(&mut self, bytes: &[u8]) {
        self.current.clear();
        self.current.extend(String::from_utf8_lossy(bytes).chars().filter(|c| !c.is_control()));
    }

    pub(super) fn push(&mut self) {
        if self.stack.len() == MAX_STACK {
            self.stack.remove(0);
        }
        self.stack.push(self.current.clone());
    }

    pub(super) fn pop(&mut self) {
        if let Some(title) = self.stack.pop() {
            self.current = title;
        }
    }
}
