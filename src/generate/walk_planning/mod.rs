//! Plans the walks of an initial suite, and shortens those of a finished one.

mod circulation;
mod exact;
pub mod planner;
mod postman;
mod shortening;
mod space;
mod tuning;
