//! What programs compiled by Terrace call.
