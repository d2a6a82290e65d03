//! Telnet, raw TCP and serial ports, and what the terminal of any host may need translated.

mod dial;
