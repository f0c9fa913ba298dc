//! Definitions, locations, call trees, the clock, settings and the event bus.
