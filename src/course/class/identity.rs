//! What tells that two rows are one person's, within a run or from one run to the next.

use super::Row;
use crate::course::matching::plain_id;
use crate::course::upload::Platform;

/// A name is not among these, because students share names and change them.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Identity {
    /// Their place among the roster's people. It is not stored, as the next roster may differ.
    OnRoster(usize),
    Email(String),
    StudentId(String),
    PlatformId(String),
    RowId(String),
}

impl Row {
    /// The surest comes first.
    pub fn identities(&self) -> impl Iterator<Item = Identity> + use<> {
        let plain = |id: &str| Some(plain_id(id)).filter(|id| !id.is_empty());
        let ids = [
            self.standing.person.map(Identity::OnRoster),
            plain(&self.standing.email).map(Identity::Email),
            plain(&self.standing.student_id).map(Identity::StudentId),
            self.personal_platform_id().and_then(plain).map(Identity::PlatformId),
            Some(Identity::RowId(self.id.clone())),
        ];
        ids.into_iter().flatten()
    }

    pub fn identity(&self) -> Identity {
        self.identities().next().expect("every row has an id")
    }

    /// `None` for Gradescope's number, which is the submission's and not a person's.
    pub(super) fn personal_platform_id(&self) -> Option<&str> {
        let upload = self.upload().filter(|upload| upload.platform == Some(Platform::Gradescope));
        Some(&*self.platform_id).filter(|id| upload.is_none_or(|upload| upload.number != *id))
    }
}
