//! The same scripts in Lua and in Tcl.

use anyhow::{Result, ensure};
use sessmux_harness::Flood;

use crate::lab::Lab;
use crate::program::Name;

pub(crate) fn scan(lab: &Lab) -> Result<Vec<f64>> {
    lab.write_flood(Flood::Plain, lab.sizes.lines);
    lab.home.write("program", "cat flood; echo status=73.; read _");
    let lua = r"print(program:expect([[status=(\d+)\.]], {timeout = 100})[1])";
    let tcl = r"expect -timeout 100 -re {status=(\d+)\.}; puts $expect_out(1,string)";
    time(lab, lua, tcl, 73)
}

pub(crate) fn round_trips(lab: &Lab) -> Result<Vec<f64>> {
    let trips = lab.sizes.trips;
    lab.home.write("program", "stty raw -echo; echo listening; exec cat");
    let lua = format!(
        r#"program:expect("listening")
        local sum = 0
        for trip = 1, {trips} do
            program:send("<" .. trip .. ">")
            sum = sum + tonumber(program:expect([[<(\d+)>]])[1])
        end
        print(sum)"#
    );
    let tcl = format!(
        r#"expect listening
        set sum 0
        for {{set trip 1}} {{$trip <= {trips}}} {{incr trip}} {{
            send "<$trip>"
            expect -re {{<(\d+)>}}
            incr sum $expect_out(1,string)
        }}
        puts $sum"#
    );
    time(lab, &lua, &tcl, trips * (trips + 1) / 2)
}

fn time(lab: &Lab, lua: &str, tcl: &str, answer: usize) -> Result<Vec<f64>> {
    lab.home.write("script.lua", format!("local program = spawn{{'sh', 'program'}}\n{lua}\n"));
    lab.home.write("script.exp", format!("log_user 0\nspawn -noecho sh program\n{tcl}\n"));
    let finished = lab.run(&mut match lab.program.name {
        Name::Expect => lab.command(&["script.exp"]),
        _ => lab.command(&["run", "script.lua"]),
    })?;
    let printed = finished.head.trim();
    ensure!(printed == answer.to_string(), "it printed {printed:?} in place of {answer}");
    Ok(vec![finished.seconds])
}
