//! A fleet of air and ground vehicles that message only on an event.
