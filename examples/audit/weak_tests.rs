//! Tests that pass, and miss a great deal.

use labkit::*;

#[test]
fn a_key_comes_back() {
    assert_eq!(lab::valid_key(&Value::from("order")).unwrap(), "order");
}

#[test]
fn a_request_gets_its_response() {
    let request = Request::new("acme", "POST", "/pay", "k1", Value::dict([("amount", Value::from(5))]));
    let response = lab::execute(&mut Records::new(), &request, &mut || Ok(Value::from(1)));
    assert_eq!(response.unwrap(), Value::from(1));
}
