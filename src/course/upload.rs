//! What a platform's export says of one submission: who handed it in, and when.

use std::collections::BTreeMap;

use anyhow::Result;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use yaml_rust2::{Yaml, YamlLoader};

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Upload {
    /// Unique in the class.
    pub id: String,
    pub name: String,
    pub platform: Option<Platform>,
    /// The platform's number for the student, the team or the submission.
    pub number: String,
    /// The number after it in a Canvas file's name, if that could be the student's instead. The
    /// name of a group may end in a number, as in `team_3_102_9001_lab.py`.
    pub next_number: String,
    /// Canvas's number is then a code that its gradebook does not know.
    pub is_anonymous: bool,
    pub is_late: bool,
    /// Only Gradescope tells these two.
    pub submitters: Vec<Submitter>,
    pub submitted_at: Option<Timestamp>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Platform {
    Canvas,
    Moodle,
    Gradescope,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Submitter {
    pub name: String,
    pub student_id: String,
    pub email: String,
}

impl Upload {
    /// As the platform's own gradebook writes the number.
    pub fn platform_id(&self) -> String {
        match self.platform {
            Some(Platform::Moodle) if !self.number.is_empty() => {
                format!("Participant {}", self.number)
            }
            _ => self.number.clone(),
        }
    }
}

/// Who handed a submission in, and when.
type Metadata = (Vec<Submitter>, Option<Timestamp>);

/// By the submission's id, from Gradescope's `submission_metadata.yml`.
pub fn gradescope_metadata(yaml: &str) -> Result<BTreeMap<String, Metadata>> {
    let text = |value: &Yaml| match value {
        Yaml::String(text) | Yaml::Real(text) => text.trim().to_owned(),
        Yaml::Integer(number) => number.to_string(),
        _ => String::new(),
    };
    let submitter = |person: &Yaml| Submitter {
        name: text(&person[":name"]),
        student_id: text(&person[":sid"]),
        email: text(&person[":email"]),
    };
    let submission = |(id, about): (&Yaml, &Yaml)| {
        let submitters = about[":submitters"].as_vec().into_iter().flatten().map(submitter);
        // Ruby writes a space before the offset.
        let time = text(&about[":created_at"]).replacen(' ', "T", 1).replace(' ', "");
        (text(id), (submitters.collect(), time.parse().ok()))
    };
    let documents = YamlLoader::load_from_str(yaml)?;
    Ok(documents.iter().filter_map(Yaml::as_hash).flatten().map(submission).collect())
}
