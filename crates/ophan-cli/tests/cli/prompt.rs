//! `ophan repl`, with its input from a file.

use std::fs::{self, File};

use crate::{command, folder_with};

#[test]
fn input_of_several_lines_runs_on_past_errors_and_is_remembered() {
    let input = "\u{feff}int twice(int n)\r\n{\r\n\r\n  return n * two;\r\n}\r\ntwice(21)\nnope\n1 / (two - 2)\n\
        :load more.as\nprint(motto);\n\n:quit\ntwo";
    let files = [("input", input), ("start.as", "int two = 2;"), ("more.as", "string motto = 'é' + two;")];
    let folder = folder_with(&files);
    let run = || {
        let mut repl = command(folder.path(), &["repl", "start.as", "--history", "kept/history"]);
        repl.stdin(File::open(folder.path().join("input")).unwrap()).output().unwrap()
    };
    let (outcome, _) = (run(), run());
    let errors = String::from_utf8_lossy(&outcome.stderr);
    assert_eq!((outcome.status.code(), &*String::from_utf8_lossy(&outcome.stdout)), (Some(0), "42\né2\n"));
    assert!(errors.contains("`nope`") && errors.contains("input:1:3: exception: Divide by zero"), "{errors}");
    let history = fs::read_to_string(folder.path().join("kept/history")).unwrap();
    assert_eq!(history.matches("twice(21)").count(), 2, "{history}");
}
