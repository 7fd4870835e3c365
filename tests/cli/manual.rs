//! Help, completions and the man page.

use crate::support::Sandbox;

#[test]
fn completions_and_the_man_page_cover_the_commands() {
    let sandbox = Sandbox::new();
    for shell in ["bash", "zsh", "fish"] {
        assert!(sandbox.run(&format!("completions {shell}")).exits(0).stdout.contains("completions"));
    }
    assert!(sandbox.run("man").exits(0).stdout.contains(".SH COMPLETIONS"));
}

#[test]
fn bad_usage_exits_2() {
    Sandbox::new().run("solv").exits(2).says("solv");
}
