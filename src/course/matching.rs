//! Finds the people on a roster whose work a submission is.
//!
//! A wrong match gives one student another's mark, so anything doubtful matches nobody.

use std::collections::{BTreeSet, HashMap};

use unicode_normalization::UnicodeNormalization;

use super::roster::{Person, Roster};
use super::upload::{Platform, Submitter, Upload};

#[derive(PartialEq, Eq, Hash)]
enum Key {
    Number(String),
    Group(String),
    /// A group's name without its spaces and punctuation.
    SqueezedGroup(String),
    StudentId(String),
    /// An email address, or the login that a roster has in its place.
    Email(String),
    /// The part of an email address before the `@`.
    Mailbox(String),
    Name(String),
}

pub struct Matcher<'a> {
    roster: &'a Roster,
    people: HashMap<Key, BTreeSet<usize>>,
}

impl<'a> Matcher<'a> {
    pub fn new(roster: &'a Roster) -> Self {
        let mut people = HashMap::<_, BTreeSet<_>>::new();
        for (index, person) in roster.people.iter().enumerate() {
            let (email, mut words) = (plain_id(&person.email), words(&person.name));
            let mut keys = vec![
                Key::Number(person.number().to_owned()),
                Key::Group(as_folder(&person.group)),
                Key::SqueezedGroup(squeezed(&person.group)),
                Key::StudentId(plain_id(&person.student_id)),
                Key::Mailbox(email.split('@').next().unwrap_or_default().to_owned()),
                Key::Email(email),
            ];
            // The family name comes first on some platforms, and last on others.
            for _ in 0..words.len() {
                words.rotate_left(1);
                keys.push(Key::Name(words.concat()));
            }
            keys.into_iter().for_each(|key| _ = people.entry(key).or_default().insert(index));
        }
        Matcher { roster, people }
    }

    /// The people whose work an upload is, if it lists no submitters: one person, a whole team, or nobody.
    pub fn owners(&self, upload: &Upload) -> Vec<usize> {
        let (number, name) = (upload.number.clone(), squeezed(&upload.name));
        let found = match upload.platform {
            _ if upload.is_anonymous => None,
            Some(Platform::Moodle) if self.roster.platform == Platform::Moodle => {
                // Teams go first: a team's folder has the group's number, which may equal a student's.
                let groups = [Key::Group(as_folder(&upload.name)), Key::SqueezedGroup(name)];
                if let Some(team) =
                    groups.map(|key| self.all(key)).into_iter().find(|team| !team.is_empty())
                {
                    let group = |index: &usize| &self.roster.people[*index].group;
                    let is_one = team.iter().all(|member| group(member) == group(&team[0]));
                    return if is_one { team } else { Vec::new() };
                }
                let is_theirs = |index: &usize| fits_folder(&self.roster.people[*index], upload);
                self.one([Key::Number(number)]).filter(is_theirs)
            }
            Some(Platform::Canvas) if self.roster.platform == Platform::Canvas => {
                let sender = self.one([number, upload.next_number.clone()].map(Key::Number));
                let group = sender.map_or("", |sender| &self.roster.people[sender].group);
                // Canvas names a group's files after the group, and gives one member's number.
                if is_named_after(group, upload) {
                    let is_member = |index: &usize| self.roster.people[*index].group == group;
                    return self
                        .all(Key::Group(as_folder(group)))
                        .into_iter()
                        .filter(is_member)
                        .collect();
                }
                sender
            }
            Some(Platform::Gradescope) => None,
            Some(_) => self.one([Key::Name(name)]),
            None => {
                let id = || plain_id(&upload.name);
                let ids = [Key::StudentId, Key::Email, Key::Mailbox, Key::Number];
                self.one(ids.map(|key| key(id())).into_iter().chain([Key::Name(name)]))
            }
        };
        Vec::from_iter(found)
    }

    pub fn submitter(&self, Submitter { name, student_id, email }: &Submitter) -> Option<usize> {
        let ids = [Key::Email(plain_id(email)), Key::StudentId(plain_id(student_id))];
        // A match by name is refused if both sides have a student id, or both an email, since those differ.
        let is_compatible = |index: &usize| {
            let person = &self.roster.people[*index];
            (student_id.is_empty() || person.student_id.is_empty())
                && (email.is_empty() || !person.email.contains('@'))
        };
        match ids.into_iter().flat_map(|key| self.all(key)).collect::<BTreeSet<_>>() {
            found if found.is_empty() => {
                self.one([Key::Name(squeezed(name))]).filter(is_compatible)
            }
            found => found.first().copied().filter(|_| found.len() == 1),
        }
    }

    fn all(&self, key: Key) -> Vec<usize> {
        let (Key::Number(text)
        | Key::Group(text)
        | Key::SqueezedGroup(text)
        | Key::StudentId(text)
        | Key::Email(text)
        | Key::Mailbox(text)
        | Key::Name(text)) = &key;
        self.people.get(&key).filter(|_| !text.is_empty()).into_iter().flatten().copied().collect()
    }

    /// The only person that any of the keys leads to.
    fn one(&self, keys: impl IntoIterator<Item = Key>) -> Option<usize> {
        let found: BTreeSet<_> = keys.into_iter().flat_map(|key| self.all(key)).collect();
        found.first().copied().filter(|_| found.len() == 1)
    }
}

/// Whether a Moodle folder that has this person's number is named after them, and not after a team.
fn fits_folder(person: &Person, upload: &Upload) -> bool {
    let (folder, name) = (squeezed(&upload.name), squeezed(&person.name));
    let under_blind_marking = squeezed(person.platform_id.trim_end_matches(person.number()));
    // One of a person's names may have changed, or lost a letter on its way through a spreadsheet.
    let shares_a_word =
        || words(&person.name).iter().any(|word| words(&upload.name).contains(word));
    folder.ends_with(&under_blind_marking)
        || (!name.is_empty() && folder.ends_with(&name))
        || (person.group.is_empty() && (name.is_empty() || shares_a_word()))
}

/// Whether a Canvas file that went to this person bears neither their name nor their group's.
pub fn may_be_a_canvas_group(person: &Person, upload: &Upload) -> bool {
    let name = squeezed(&upload.name);
    upload.platform == Some(Platform::Canvas)
        && !name.is_empty()
        && !is_named_after(&person.group, upload)
        && !words(&person.name).iter().any(|word| word.len() > 2 && name.contains(word))
        && name != squeezed(&person.name)
}

/// Whether an upload bears the group's name, which may include a number, as in `team_3_102_902_lab.py`.
fn is_named_after(group: &str, upload: &Upload) -> bool {
    let name = squeezed(&upload.name);
    !group.is_empty() && [format!("{name}{}", upload.number), name].contains(&squeezed(group))
}

/// An id as it is compared: in lower case, and without the leading zeros that a spreadsheet would drop.
pub fn plain_id(id: &str) -> String {
    let id = id.trim().to_lowercase();
    let is_number = id.bytes().all(|byte| byte.is_ascii_digit());
    if is_number && id.len() > 1 { format!("{:0>1}", id.trim_start_matches('0')) } else { id }
}

/// A name's words in lower case and in NFC, since macOS and Windows encode accents differently.
fn words(name: &str) -> Vec<String> {
    let name = name.nfc().collect::<String>().to_lowercase();
    let words = name.split(|next: char| !next.is_alphanumeric());
    words.filter(|word| !word.is_empty()).map(String::from).collect()
}

/// A group's name as it reads in a Moodle folder's name, which leaves some characters out.
fn as_folder(group: &str) -> String {
    group
        .nfc()
        .filter(|next| !r#"&<>"`|':\/"#.contains(*next))
        .collect::<String>()
        .replace('_', " ")
}

/// A name's letters and digits alone, since each platform drops different punctuation from file names.
fn squeezed(name: &str) -> String {
    words(name).concat()
}
