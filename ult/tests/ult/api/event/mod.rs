//! Events.

mod create_user_event;
mod get_event_info;
mod get_event_profiling_info;
mod release_event;
mod retain_event;
mod set_event_callback;
mod set_user_event_status;
mod wait_for_events;
