//! A folder of Markdown as a corpus, under `--against`.

use crate::support::Project;

#[test]
fn an_edit_to_the_pages_is_judged_as_a_change_to_the_system() {
    let project = Project::with_suite(
        "target: {bm25: {corpus: ../docs}}\nmetrics: {hit@1: 1}\ncases: [{input: Which port, relevant: [net/server.md#ports]}]",
    );
    project.write(
        "docs/net/server.md",
        "# Server\n## Ports\nThe port is 8080.\n## Logs\nIn a file.\n",
    );
    project.run_and_accept().exits(0);
    project.git(&["init", "-q", "-b", "main"]).commit();
    project.write("docs/a.md", "# New\nA page.").edit(
        "docs/net/server.md",
        "## Ports",
        "## Start\nRun it.\n## Ports",
    );
    project.evalgate(&["run", "--against", "main"]).exits(0);
    project.edit("docs/net/server.md", "## Ports", "## Sockets");
    project
        .evalgate(&["run", "--against", "main"])
        .exits(1)
        .says("`net/server.md#ports` is relevant");
}
