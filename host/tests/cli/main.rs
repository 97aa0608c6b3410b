//! The `fixel` command, run as a user runs it.

mod animation;
mod c_source;
mod compare;
mod describe;
mod packs;
mod render;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use tempfile::TempDir;

/// A scratch folder that holds `scene.json`, `cube.obj` and `tiles.ppm`. The scene is 64x48.
struct Folder(TempDir);

impl Folder {
    fn new() -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        for name in ["scene.json", "cube.obj", "tiles.ppm"] {
            fs::copy(
                Path::new(env!("CARGO_MANIFEST_DIR")).join("../fixtures/tiny").join(name),
                folder.path(name),
            )
            .unwrap();
        }
        folder
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::write(self.path(name), content).unwrap();
    }

    /// Every file's name and content.
    fn snapshot(&self) -> Vec<(PathBuf, Option<Vec<u8>>)> {
        let paths = fs::read_dir(self.0.path()).unwrap().map(|entry| entry.unwrap().path());
        let mut files: Vec<_> = paths.map(|path| (path.clone(), fs::read(path).ok())).collect();
        files.sort();
        files
    }

    fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_fixel"));
        command.args(arguments.split(' ')).current_dir(self.0.path());
        command
    }

    fn run(&self, arguments: &str) -> Output {
        self.command(arguments).output().unwrap()
    }

    /// Runs a command that must succeed without a warning, and returns what it printed.
    #[track_caller]
    fn ok(&self, arguments: &str) -> String {
        let output = self.run(arguments);
        let complaint = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.success() && complaint.is_empty(), "fixel {arguments}: {complaint}");
        String::from_utf8(output.stdout).unwrap()
    }

    #[track_caller]
    fn json(&self, arguments: &str) -> serde_json::Value {
        serde_json::from_str(&self.ok(&format!("{arguments} --json"))).unwrap()
    }

    /// Runs a command that must fail, name `cause` and change no file.
    #[track_caller]
    fn refused(&self, arguments: &str, cause: &str) {
        let before = self.snapshot();
        let output = self.run(arguments);
        let complaint = String::from_utf8_lossy(&output.stderr);
        assert!(
            output.status.code() == Some(2) && complaint.contains(cause),
            "fixel {arguments}: {complaint}"
        );
        assert!(self.snapshot() == before, "fixel {arguments} changed the folder");
    }
}
