//! A child that cannot outlive this process, and neither can its own children.
//!
//! A library may not take over its user's signal handlers, and no handler sees SIGKILL. So each
//! child joins the process group of a small shell, its guard, which waits on a pipe from here. The
//! pipe closes when this process ends, in whatever way, and the guard then kills its group. The
//! guard comes first, so there is no moment at which the child is unguarded.

use std::io::{self, Write};
use std::process::{Child, Command};

pub(super) struct Group {
    pub child: Child,
    guard: Option<Child>,
}

impl Group {
    pub fn spawn(mut command: Command) -> io::Result<Self> {
        let mut guard = guard(&mut command)?;
        match command.spawn() {
            Ok(child) => {
                if let Some(pipe) = guard.as_mut().and_then(|guard| guard.stdin.as_mut()) {
                    let _ = pipe.write_all(format!("{}\n", child.id()).as_bytes());
                }
                Ok(Self { child, guard })
            }
            Err(error) => {
                stop_guard(guard);
                Err(error)
            }
        }
    }

    pub fn kill(&mut self) {
        stop_guard(self.guard.take());
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

impl Drop for Group {
    fn drop(&mut self) {
        self.kill();
    }
}

fn stop_guard(guard: Option<Child>) {
    // `wait` closes the guard's pipe, which makes it kill the group.
    let _ = guard.map(|mut guard| guard.wait());
}

/// Starts a guard, and sets `command` to join its group.
#[cfg(unix)]
fn guard(command: &mut Command) -> io::Result<Option<Child>> {
    use std::os::unix::process::CommandExt;
    use std::process::Stdio;

    // The guard also reads the child's id, in case the child starts its own group as `setsid` does.
    const SCRIPT: &str = "trap '' HUP INT QUIT TERM TSTP TTIN TTOU
        read -r child && { read -r _; kill -s KILL -- \"-$child\"; }
        kill -s KILL 0";
    let spawned = Command::new("/bin/sh")
        .args(["-c", SCRIPT, "evalgate-guard"])
        .env_clear()
        .process_group(0)
        .stdin(Stdio::piped())
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .spawn();
    match spawned {
        Ok(guard) => {
            command.process_group(guard.id().cast_signed());
            Ok(Some(guard))
        }
        // Without a shell, the child stays in this process's group, which Ctrl-C reaches.
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        Err(error) => Err(error),
    }
}

/// Windows gives Ctrl-C to every process of a console.
#[cfg(not(unix))]
fn guard(_command: &mut Command) -> io::Result<Option<Child>> {
    Ok(None)
}
