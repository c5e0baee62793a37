//! Which calls to the provider are the charge. A payment may be several calls, and only that one is an effect.

use std::fmt;

/// A method and a path, without the parts that change from one payment to the next.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Route {
    method: String,
    /// `None` stands for any text.
    segments: Vec<Option<String>>,
}

impl Route {
    /// `is_id` says which segments of the path are left open.
    pub fn new(method: &str, path: &str, is_id: impl Fn(&str) -> bool) -> Route {
        let segment = |text: &str| (!is_id(text)).then(|| text.to_owned());
        Route { method: method.to_uppercase(), segments: segments(path).map(segment).collect() }
    }

    /// Reads `POST /v1/intents/{id}/confirm`.
    pub fn parse(text: &str) -> Option<Route> {
        let (method, path) = text.trim().split_once(' ')?;
        let is_id = |segment: &str| segment.contains("{id}");
        path.trim().starts_with('/').then(|| Route::new(method, path.trim(), is_id))
    }

    pub fn is_write(&self) -> bool {
        !["GET", "HEAD", "OPTIONS"].contains(&self.method.as_str())
    }

    /// Whether every call on `other` is a call on this route.
    pub fn covers(&self, other: &Route) -> bool {
        let mut pairs = self.segments.iter().zip(&other.segments);
        self.is_like(other) && pairs.all(|(own, other)| own.is_none() || own == other)
    }

    /// Whether they differ only in what may be ids, of the provider's or of the service's own.
    pub fn resembles(&self, other: &Route) -> bool {
        let may_be_id = |segment: &Option<String>| {
            segment.as_ref().is_none_or(|text| {
                // A version, such as `v1`, is none.
                text.contains(|next: char| next.is_ascii_digit())
                    && !(text.len() <= 3 && text.starts_with('v'))
            })
        };
        let mut pairs = self.segments.iter().zip(&other.segments);
        self.is_like(other)
            && pairs.all(|(own, other)| own == other || (may_be_id(own) && may_be_id(other)))
    }

    /// This route, left open wherever `other` differs. A service may put its own ids in the path.
    pub fn widened_to(mut self, other: &Route) -> Route {
        if self.is_like(other) {
            let pairs = self.segments.iter_mut().zip(&other.segments);
            pairs.filter(|(own, other)| own != other).for_each(|(own, _)| *own = None);
        }
        self
    }

    fn is_like(&self, other: &Route) -> bool {
        self.method == other.method && self.segments.len() == other.segments.len()
    }
}

fn segments(path: &str) -> impl Iterator<Item = &str> {
    path.split('?').take(1).flat_map(|path| path.split('/')).filter(|segment| !segment.is_empty())
}

impl fmt::Display for Route {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let segments = self.segments.iter().map(|segment| segment.as_deref().unwrap_or("{id}"));
        write!(out, "{} /{}", self.method, Vec::from_iter(segments).join("/"))
    }
}

#[cfg(test)]
mod tests {
    use super::Route;

    #[test]
    fn a_route_is_open_only_where_two_payments_differ() {
        let route = |text| Route::parse(text).unwrap();
        let learned =
            route("post /orders/a1/capture?x=1").widened_to(&route("POST /orders/b2/capture"));
        assert_eq!(learned.to_string(), "POST /orders/{id}/capture");
        assert!(learned.covers(&route("POST /orders/c3/capture/")));
        for other in ["PUT /orders/c3/capture", "POST /orders/c3/cancel", "POST /orders/c3"] {
            assert!(!learned.covers(&route(other)), "{other}");
        }
    }
}
