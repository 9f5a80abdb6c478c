use crate::support::Project;

#[test]
fn every_shell_gets_a_script_that_knows_the_commands_and_their_flags() {
    let project = Project::new();
    for shell in ["bash", "zsh", "fish", "elvish", "powershell"] {
        project.evalgate(&["completions", shell]).exits(0).says("explain").says("noise");
    }
    project.evalgate(&["completions", "csh"]).exits(2).says("bash");
}

#[test]
fn every_example_in_the_help_is_valid_usage() {
    for command in [
        &[][..],
        &["init"],
        &["import"],
        &["explain"],
        &["compare"],
        &["plan"],
        &["log"],
        &["completions"],
    ] {
        let help = Project::new().evalgate(&[command, &["--help"]].concat());
        let examples: Vec<&str> = help
            .exits(0)
            .stdout
            .lines()
            .filter_map(|line| line.strip_prefix("  evalgate "))
            .collect();
        assert!(!examples.is_empty(), "{}", help.stdout);
        for example in examples {
            let words: Vec<&str> =
                example.split(' ').take_while(|word| !["", ">"].contains(word)).collect();
            Project::new().evalgate(&words).never_says("try '--help'");
        }
    }
}
