//! Secret references and their sources, for sessmux.
