//! Terrace's pass manager, rewrite drivers, transforms and conversions.
