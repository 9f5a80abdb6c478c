//! How often `preference` fails an unchanged system, and a worse one.

mod model;

use self::model::JUDGES;
use crate::system::Shape;
use crate::trials::{Rate, Report, run};

/// The drops at which the new output is the worse one in 60%, 70% and 80% of the pairs: √2 times
/// those quantiles of the standard normal.
const DROPS: [f64; 3] = [0.3583, 0.7416, 1.1902];

pub fn preference(report: &mut Report) {
    let headings =
        ["Judge", "Cases", "Unchanged", "Unchanged, in clusters", "60% worse", "70%", "80%"];
    report.table("Runs that fail `preference`", &headings);
    for (judge, cases) in JUDGES.into_iter().flat_map(|judge| [(judge, 30), (judge, 100)]) {
        let rate = |shape: Shape, drop: f64| {
            let name = format!("preference {} {cases} {} {drop}", judge.name, shape.name());
            let clusters = shape.clusters(cases);
            let trials = run(&name, report.trials, |random| judge.fails(&clusters, drop, random));
            Rate::of(&trials, |&fails| fails)
        };
        let unchanged = [Shape::Binary, Shape::Clustered].map(|shape| rate(shape, 0.0));
        let worse = DROPS.map(|drop| rate(Shape::Binary, drop));
        let rates = unchanged.iter().chain(&worse).map(ToString::to_string);
        report
            .row(&Vec::from_iter([judge.name.into(), cases.to_string()].into_iter().chain(rates)));
        for rate in unchanged {
            report.at_most(2.5, rate, &format!("unchanged, {cases} cases, {}", judge.name));
        }
    }
}
