//! The speed, framing and flow control of a port.

use std::os::fd::AsFd;

use rustix::io::Result;
use rustix::termios::{ControlModes as Control, InputModes, SpecialCodeIndex, Termios};
use rustix::termios::{OptionalActions, tcgetattr, tcsetattr};
use sessmux_inventory::{FlowControl, Parity, SerialOptions};

const SIZES: [(u8, Control); 4] =
    [(5, Control::CS5), (6, Control::CS6), (7, Control::CS7), (8, Control::CS8)];
/// Other systems have no mark or space parity, which then shows as a shortfall.
#[cfg(target_os = "linux")]
const STICKY: Control = Control::CMSPAR;
#[cfg(not(target_os = "linux"))]
const STICKY: Control = Control::empty();
const PARITIES: [(Parity, Control); 4] = [
    (Parity::Even, Control::PARENB),
    (Parity::Odd, Control::PARENB.union(Control::PARODD)),
    (Parity::Space, Control::PARENB.union(STICKY)),
    (Parity::Mark, ANY_PARITY),
];
const ANY_PARITY: Control = Control::PARENB.union(Control::PARODD).union(STICKY);
const XON_XOFF: InputModes = InputModes::IXON.union(InputModes::IXOFF);

pub(super) fn make_raw(device: &impl AsFd) -> Result<()> {
    let mut termios = tcgetattr(device)?;
    termios.make_raw();
    // A console cable has no carrier, and a break would be read as a NUL.
    termios.control_modes |= Control::CLOCAL | Control::CREAD;
    termios.input_modes = InputModes::IGNBRK;
    termios.special_codes[SpecialCodeIndex::VSTART] = 0x11;
    termios.special_codes[SpecialCodeIndex::VSTOP] = 0x13;
    tcsetattr(device, OptionalActions::Now, &termios)
}

/// Gives what the port has afterwards.
pub(super) fn set(device: &impl AsFd, change: SerialOptions) -> Result<SerialOptions> {
    let mut termios = tcgetattr(device)?;
    let before = read(&termios);
    write(&mut termios, change)?;
    if read(&termios) != before {
        // Draining first would hang on a line that is held back, which is when it is needed.
        tcsetattr(device, OptionalActions::Now, &termios)?;
    }
    Ok(read(&tcgetattr(device)?))
}

fn write(termios: &mut Termios, change: SerialOptions) -> Result<()> {
    if let Some(baud) = change.baud {
        termios.set_speed(baud)?;
    }
    let control = &mut termios.control_modes;
    if let Some((_, size)) = SIZES.iter().find(|(bits, _)| Some(*bits) == change.data_bits) {
        *control = (*control - Control::CSIZE) | *size;
    }
    if let Some(parity) = change.parity {
        *control -= ANY_PARITY;
        control.extend(PARITIES.iter().filter(|(it, _)| *it == parity).map(|(_, bits)| *bits));
    }
    if let Some(bits) = change.stop_bits {
        control.set(Control::CSTOPB, bits == 2);
    }
    if let Some(flow) = change.flow_control {
        control.set(Control::CRTSCTS, flow == FlowControl::Hardware);
        termios.input_modes.set(XON_XOFF, flow == FlowControl::Software);
    }
    Ok(())
}

fn read(termios: &Termios) -> SerialOptions {
    let (mut found, control) = (SerialOptions::default(), termios.control_modes);
    found.baud = Some(termios.output_speed());
    found.data_bits = SIZES.iter().find(|it| it.1 == control & Control::CSIZE).map(|it| it.0);
    let parity = PARITIES.iter().find(|it| it.1 == control & ANY_PARITY);
    found.parity = Some(parity.map_or(Parity::None, |it| it.0));
    found.stop_bits = Some(1 + u8::from(control.contains(Control::CSTOPB)));
    found.flow_control = Some(match termios.input_modes.contains(XON_XOFF) {
        _ if control.contains(Control::CRTSCTS) => FlowControl::Hardware,
        true => FlowControl::Software,
        false => FlowControl::None,
    });
    found
}

/// A pty keeps neither the size nor the parity, so the tests with one cannot show these.
#[cfg(target_os = "linux")]
#[test]
fn sizes_and_parities_become_their_flags() {
    let pty =
        rustix::pty::openpt(rustix::pty::OpenptFlags::RDWR | rustix::pty::OpenptFlags::NOCTTY);
    let mut termios = tcgetattr(pty.unwrap()).unwrap();
    for (bits, parity, flags) in [
        ("7", "even", libc::CS7 | libc::PARENB),
        ("5", "mark", libc::CS5 | libc::PARENB | libc::PARODD | libc::CMSPAR),
        ("6", "odd", libc::CS6 | libc::PARENB | libc::PARODD),
        ("7", "space", libc::CS7 | libc::PARENB | libc::CMSPAR),
        ("8", "none", libc::CS8),
    ] {
        let mut change = SerialOptions::default();
        change.set("data_bits", bits).and(change.set("parity", parity)).unwrap();
        write(&mut termios, change).unwrap();
        assert_eq!((termios.control_modes & (Control::CSIZE | ANY_PARITY)).bits(), flags);
        let found = Vec::from_iter(read(&termios).entries());
        assert!(change.entries().all(|it| found.contains(&it)), "{found:?}");
    }
}
