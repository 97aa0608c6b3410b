use std::fs;

use crate::Folder;

const FRAME_BYTES: usize = 64 * 48 * 3;

#[test]
fn every_kind_of_file_holds_the_same_picture() {
    let folder = Folder::new();
    for name in ["out.raw", "out.ppm", "out.PNG", "out.gif"] {
        folder.ok(&format!("render scene.json --frames 1 -o {name}"));
    }
    let raw = folder.read("out.raw");
    assert!(raw.len() == FRAME_BYTES && raw.iter().filter(|&&level| level > 0).count() > FRAME_BYTES / 5);
    assert_eq!(folder.read("out.ppm"), [b"P6\n64 48\n255\n", &raw[..]].concat());
    assert_eq!(image::load_from_memory(&folder.read("out.PNG")).unwrap().as_bytes(), raw);

    let gif = folder.read("out.gif");
    let mut frames = gif::DecodeOptions::new().read_info(&gif[..]).unwrap().into_iter();
    let frame = frames.next().unwrap().unwrap();
    let colors = frame.palette.as_ref().unwrap().as_chunks::<3>().0;
    assert!(frame.buffer.iter().flat_map(|&index| colors[usize::from(index)]).eq(raw));
}

#[test]
fn a_turntable_is_numbered_files_or_frames_back_to_back() {
    let folder = Folder::new();
    for name in ["turn.raw", "turn.ppm", "turn.gif"] {
        folder.ok(&format!("render scene.json --frames 3 -o {name}"));
    }
    let raw = folder.read("turn.raw");
    assert_eq!(raw.len(), 3 * FRAME_BYTES);
    assert_ne!(raw[..FRAME_BYTES], raw[FRAME_BYTES..2 * FRAME_BYTES]);
    for (index, frame) in raw.chunks(FRAME_BYTES).enumerate() {
        assert!(folder.read(&format!("turn-00{index}.ppm")).ends_with(frame));
    }
    assert_eq!(
        gif::DecodeOptions::new().read_info(&folder.read("turn.gif")[..]).unwrap().into_iter().count(),
        3
    );
}

#[test]
fn a_failure_leaves_every_file_as_it_was() {
    let folder = Folder::new();
    folder.write("old.png", "precious");
    folder.write("bad.json", "{\n\"objcet\": []}");
    folder.refused(
        "render bad.json -o old.png",
        "bad.json:2: unknown key \"objcet\"; did you mean \"object\"?",
    );
    folder.refused("render gone.obj -o old.png", "gone.obj");
    folder.refused("render scene.json -o old.png --size 9000x10", "from 1 to 8192");
    folder.refused("render scene.json -o old.png --frames 0", "--frames");
    folder.refused("render scene.json -o out.jpg", "must end in .png");
    folder.refused("render scene.json -o nowhere/out.png", "there is no folder");
    folder.write("turn-000.png", "precious");
    fs::create_dir(folder.path("turn-002.png")).unwrap();
    folder.refused("render scene.json -o turn.png --frames 3", "turn-002.png: is not an ordinary file");
}

#[test]
fn an_input_is_never_overwritten() {
    Folder::new().refused("render scene.json -o ./tiles.ppm", "is an input");
}

#[cfg(unix)]
#[test]
fn a_link_is_written_through_and_permissions_are_kept() {
    use std::os::unix::fs::{PermissionsExt, symlink};

    let folder = Folder::new();
    folder.write("real.raw", "old");
    fs::set_permissions(folder.path("real.raw"), fs::Permissions::from_mode(0o640)).unwrap();
    symlink("real.raw", folder.path("link.raw")).unwrap();
    folder.ok("render scene.json -o link.raw");
    let written = fs::metadata(folder.path("real.raw")).unwrap();
    assert_eq!((written.len() as usize, written.permissions().mode() & 0o777), (FRAME_BYTES, 0o640));
    symlink("tiles.ppm", folder.path("link.ppm")).unwrap();
    folder.refused("render scene.json -o link.ppm", "is an input");
}

#[test]
fn names_from_files_cannot_steer_the_terminal() {
    let folder = Folder::new();
    folder.write("odd.obj", "mtllib \x1b[2Jgone.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n");
    let output = folder.run("render odd.obj -o out.png");
    let warning = String::from_utf8(output.stderr).unwrap();
    assert!(
        output.status.success() && warning.contains("gone.mtl") && !warning.contains('\x1b'),
        "{warning}"
    );
}

#[cfg(unix)]
#[test]
fn a_line_break_in_a_name_cannot_pass_for_another_message() {
    let folder = Folder::new();
    folder.write("scene.json", r#"{"object": [{"path": "a\nerror: b.obj"}]}"#);
    folder.write("a\nerror: b.obj", "f 1 2 3\n");
    folder.write("c\nd.obj", folder.read("cube.obj"));
    for command in ["render scene.json -o out.png", "info e\nf.obj", "init c\nd.obj"] {
        let output = folder.run(command);
        let said = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        assert!(said.lines().count() == 1 && said.contains(r"\n"), "{said}");
    }
}

/// Starts a long render, sends it `signal` once `ready` returns, and gives the signal that ended it.
#[cfg(unix)]
fn stopped_by(folder: &Folder, frames: u32, signal: i32, ready: impl Fn() -> bool) -> Option<i32> {
    use std::os::unix::process::ExitStatusExt;
    use std::process::{Command, Stdio};

    let mut command = folder.command(&format!("render scene.json -o turn.ppm --size 8x8 --frames {frames}"));
    let mut child = command.stderr(Stdio::null()).spawn().unwrap();
    while !ready() {
        assert!(child.try_wait().unwrap().is_none());
    }
    Command::new("sh").args(["-c", &format!("kill -{signal} {}", child.id())]).status().unwrap();
    child.wait().unwrap().signal()
}

#[cfg(unix)]
#[test]
fn no_signal_leaves_a_temporary_file_behind() {
    use signal_hook::consts::{SIGHUP, SIGINT, SIGKILL, SIGTERM};

    for signal in [SIGTERM, SIGHUP, SIGINT, SIGKILL] {
        let folder = Folder::new();
        let names = || fs::read_dir(folder.path("")).unwrap().map(|entry| entry.unwrap().file_name());
        let temporary = || names().any(|name| name.to_string_lossy().starts_with('.'));
        let while_drawing = || {
            std::thread::sleep(std::time::Duration::from_millis(300));
            true
        };
        let ended_by = stopped_by(&folder, 100_000, signal, while_drawing);
        // Under `nohup` or in the background, tests pass on that hang-ups or Ctrl-C are to be ignored.
        assert!(!temporary() && (ended_by.is_none() || names().count() == 3));
        if signal != SIGKILL {
            stopped_by(&folder, 3000, signal, || temporary() || folder.path("turn-0000.ppm").exists());
            assert!(!temporary(), "signal {signal}");
        }
    }
}
