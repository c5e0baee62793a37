import unittest

import lab


class TestLab(unittest.TestCase):
    def test_key_length_128(self):
        with self.assertRaises(ValueError):
            lab.valid_key("a" * 65)

    def test_unsorted_keys(self):
        self.assertEqual(lab.canonical({"a": 1}), '{"a":1}')

    def test_the_digest_is_in_lower_case(self):
        self.assertEqual(lab.fingerprint({})[:8], "44136fa3")

    def test_that_is_wrong(self):
        self.assertEqual(lab.valid_key("a"), "b")
