//! Which function each control character and sequence names. Unknown ones are ignored.

use vte::Params;

use super::Emulator;

impl Emulator {
    #[inline]
    pub(crate) fn control(&mut self, byte: u8) {
        match byte {
            0x07 => self.bell = true,
            0x08 => self.cub(1),
            b'\t' => self.cht(1),
            b'\n' | 0x0b | 0x0c if self.settings.newline => self.nel(),
            b'\n' | 0x0b | 0x0c => self.ind(),
            b'\r' => self.cha(0),
            0x0e => self.charsets.ls(1),
            0x0f => self.charsets.ls(0),
            _ => {}
        }
    }
}

impl vte::Perform for Emulator {
    fn execute(&mut self, byte: u8) {
        self.control(byte);
    }

    fn esc_dispatch(&mut self, intermediates: &[u8], overflowed: bool, action: u8) {
        match (intermediates, action) {
            _ if overflowed => {}
            ([], b'7') => self.decsc(),
            ([], b'8') => self.decrc(),
            ([], b'=') => self.modes.application_keypad = true,
            ([], b'>') => self.modes.application_keypad = false,
            ([], b'D') => self.ind(),
            ([], b'E') => self.nel(),
            ([], b'H') => self.hts(),
            ([], b'M') => self.ri(),
            ([], b'N') => self.charsets.ss(2),
            ([], b'O') => self.charsets.ss(3),
            ([], b'Z') => self.da1(),
            ([], b'c') => self.ris(),
            ([], b'n') => self.charsets.ls(2),
            ([], b'o') => self.charsets.ls(3),
            ([b'#'], b'8') => self.decaln(),
            (&[set @ b'('..=b'+'], name) => self.charsets.scs(set, name),
            _ => {}
        }
    }

    fn csi_dispatch(
        &mut self,
        params: &Params,
        intermediates: &[u8],
        overflowed: bool,
        action: char,
    ) {
        let values = || params.iter().filter_map(|parts| parts.first().copied());
        let first = values().next().unwrap_or(0);
        let second = values().nth(1).unwrap_or(0);
        let count = usize::from(first.max(1));
        match (intermediates, action) {
            _ if overflowed => {}
            ([], '@') => self.ich(count),
            ([], 'A') => self.cuu(count),
            ([], 'B' | 'e') => self.cud(count),
            ([], 'C' | 'a') => self.cuf(count),
            ([], 'D') => self.cub(count),
            ([], 'E') => self.cnl(count),
            ([], 'F') => self.cpl(count),
            ([], 'G' | '`') => self.cha(count - 1),
            ([], 'H' | 'f') => self.cup(count - 1, usize::from(second.max(1)) - 1),
            ([], 'I') => self.cht(count),
            ([] | [b'?'], 'J') => self.ed(first),
            ([] | [b'?'], 'K') => self.el(first),
            ([], 'L') => self.il(count),
            ([], 'M') => self.dl(count),
            ([], 'P') => self.dch(count),
            ([], 'S') => self.su(count),
            // With more parameters it starts highlight tracking instead.
            ([], 'T') if params.len() == 1 => self.sd(count),
            ([], 'X') => self.ech(count),
            ([], 'Z') => self.cbt(count),
            ([], 'b') => self.rep(count),
            ([], 'c') if first == 0 => self.da1(),
            ([b'>'], 'c') if first == 0 => self.da2(),
            ([], 'd') => self.cup(count - 1, self.cursor.column),
            ([], 'g') => self.tbc(first),
            ([], 'h' | 'l') => values().for_each(|mode| self.sm(mode, action == 'h')),
            ([b'?'], 'h' | 'l') => values().for_each(|mode| self.decset(mode, action == 'h')),
            ([], 'm') => self.sgr(params.iter()),
            ([b'>'], 'm') => self.xtmodkeys(first, second, params.len()),
            ([b'?'], 'm') if first == 4 => self.xtqmodkeys(),
            ([b'>'], 'n') if first == 4 => self.xtmodkeys(4, 0, 1),
            ([], 'n') => self.dsr(first, false),
            ([b'?'], 'n') => self.dsr(first, true),
            ([b'!'], 'p') => self.decstr(),
            ([b'$'], 'p') => self.decrqm(first, false),
            ([b'?', b'$'], 'p') => self.decrqm(first, true),
            ([b' '], 'q') => self.decscusr(first),
            ([b'>'], 'q') if first == 0 => self.xtversion(),
            ([], 'r') => self.decstbm(count, usize::from(second)),
            ([], 's') => self.decsc(),
            ([], 't') => self.xtwinops(first, second),
            ([], 'u') => self.decrc(),
            (&[marker], 'u') => self.key_flags(marker, first, second),
            _ => {}
        }
    }
}
