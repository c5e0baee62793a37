//! Labs that are made at run time from a folder. The reference is the contract.
//!
//! | stage | files |
//! | --- | --- |
//! | read the folder | `folder`, `reading`, and the scripts in `python/` |
//! | say what can be called, and with what | `interface`, `value`, `call`, `script` |
//! | draw scripts, and have the reference judge them | `draw/`, `edges`, `corpus`, `examples`, `oracle`, `session` |
//! | compare, shrink and word them | `adapter`, `compare`, `equal`, `size`, `shrink`, `wording`, `literal` |
//! | vouch for the lab | `mutants`, `killers`, `review` |
//! | grade with it | `plan`, `laws`, `blame`, `own_values`, `lab`, `handout` |
//! | write a test for each survivor of an audit | `survivors`, `naming`, and for the two languages `project/` and `rust/` |
//!
//! `making` runs those stages. A command opens one lab, which then lasts as long as the process.

mod adapter;
mod blame;
mod call;
mod compare;
mod corpus;
mod draw;
mod edges;
mod equal;
mod examples;
mod folder;
mod handout;
mod interface;
mod killers;
mod lab;
mod laws;
mod literal;
mod making;
mod mutants;
mod naming;
mod observation;
mod oracle;
mod own_values;
mod plan;
pub mod project;
mod reading;
mod review;
pub mod rust;
mod script;
mod scripts;
mod session;
mod shrink;
mod size;
pub mod survivors;
#[cfg(test)]
mod tests;
mod value;
mod wording;

use std::path::Path;
use std::sync::Mutex;

use anyhow::{Context, Result};

use crate::engine::grading::Settings;
use crate::engine::lab::AnyLab;
use crate::engine::materials::Materials;
use crate::engine::runtimes::Runtimes;
use crate::engine::sandbox::Policy;
use crate::engine::worker::python::Python;
pub use compare::SHARING;
use folder::Folder;
pub use handout::{PRACTICE, Practice};
pub use lab::SETS;
use lab::{OwnLab, leak};
pub use laws::WORKS;
pub use making::Choices;
use making::{Made, Making};
use oracle::Oracle;
use session::Session;

/// The processes and the temporary files of the labs that are open.
static OPEN: Mutex<Vec<(&'static Oracle, Python)>> = Mutex::new(Vec::new());

/// Its [`AnyLab::review`] says whether it is fit to grade with.
pub fn open(
    path: &Path,
    choices: Choices,
    python: Option<&Path>,
    policy: &Policy,
) -> Result<&'static dyn AnyLab> {
    let folder = leak(Folder::read(path)?);
    let materials = Materials {
        python_modules: scripts::FOR_AUTHOR,
        ..scripts::materials(&folder.name, scripts::AUTHOR)
    };
    let own_python = Python::find(leak(materials), python, policy)?;
    let launch = own_python.launch("worker.py", own_python.scripts(), &[]);
    let in_lab = || format!("the lab {} cannot be used", path.display());
    let reading = leak(Session::read(&launch, folder).with_context(in_lab)?);
    let oracle =
        leak(Oracle::new(reading.interface.clone(), Some(Session::new(launch, folder, reading))));
    OPEN.lock().expect("no holder panics").push((oracle, own_python));
    let making = leak(Making { folder, reading, oracle, choices });
    let Made { plans, mutants, mut review } = making.lab().with_context(in_lab)?;
    let lab = leak(OwnLab::new(
        [&folder.name, folder.version().leak()],
        oracle,
        plans.leak(),
        Some(making),
        mutants,
    ));
    if review.refusals.is_empty() {
        review.refusals = failing_alternatives(
            folder,
            &Runtimes::new(lab, policy.clone(), python.map(Path::to_owned), None),
        )?;
    }
    lab.review.get_or_init(|| review);
    Ok(lab)
}

/// A lab that has a handout's recorded cases, and no reference.
pub fn open_practice(file: &Path) -> Result<&'static dyn AnyLab> {
    let Practice { lab, lab_version, interface, steps, .. } = Practice::read(file)?;
    let oracle = leak(Oracle::new(interface, None));
    oracle.sharing_counts_in.get_or_init(|| {
        (1..).zip(&steps).filter(|(_, it)| it.counts_sharing).map(|(step, _)| step).collect()
    });
    Ok(leak(OwnLab::new([lab.leak(), lab_version.leak()], oracle, steps.leak(), None, Vec::new())))
}

/// Ends the processes of every lab that is open, and removes their temporary files.
pub fn close() {
    OPEN.lock().expect("no holder panics").drain(..).for_each(|(oracle, _)| oracle.close());
}

/// A sentence for each that would lose marks.
fn failing_alternatives(folder: &Folder, runtimes: &Runtimes) -> Result<Vec<String>> {
    let (checker, mut sentences) = (runtimes.lab.checker(Settings::default()), Vec::new());
    for (file, text) in folder.alternatives() {
        let steps = match runtimes.check_source(&*checker, text)? {
            Ok(steps) => steps,
            Err(cause) => {
                sentences.push(format!("{file} does not load: {}", cause.replace("lab.py", file)));
                continue;
            }
        };
        let missing = steps.iter().find(|step| step.is_missing);
        // A rubric's forbidden names bind students alone.
        let mut faults = steps
            .iter()
            .flat_map(|step| &step.laws)
            .filter(|law| law.leniency.is_none() && !law.forfeits);
        sentences.extend(match (missing, faults.find_map(|law| law.evidence.as_ref())) {
            (Some(step), _) => Some(format!("{file} has no `{}`. An alternative is a whole answer, with every step.", step.function)),
            (_, Some(fault)) => Some(format!(
                "{file} would lose marks: `{:.300}` should give {}, and gives {}. If it is right, `assert` against such inputs \
                 in the reference, or write an `accept_` function in contract.py.",
                fault.input, fault.expected, fault.observed
            )),
            _ => None,
        });
    }
    Ok(sentences)
}
