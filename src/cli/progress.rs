//! The progress bar, which appears only on a terminal and only after the first refresh interval.

use std::io::{IsTerminal, stderr};
use std::sync::mpsc::{RecvTimeoutError, Sender, channel};
use std::sync::{Arc, Mutex};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use ucit::{Monitor, Progress};

use super::shutdown;

const REFRESH_INTERVAL: Duration = Duration::from_millis(120);

/// Shows the progress of a construction. Dropping it clears the bar.
pub struct ProgressDisplay {
    latest_progress: Arc<Mutex<Option<Progress>>>,
    /// The thread that draws the bar, which ends when the sender is dropped.
    render_thread: Option<(Sender<()>, JoinHandle<()>)>,
}

impl ProgressDisplay {
    pub fn new(start_time: Instant) -> Self {
        let latest_progress = Arc::<Mutex<Option<Progress>>>::default();
        let render_thread = stderr().is_terminal().then(|| {
            let (sender, receiver) = channel();
            let latest_progress = latest_progress.clone();
            let render_loop = move || {
                let style =
                    ProgressStyle::with_template("{spinner} {elapsed:>3} {bar:24} {wide_msg}");
                let style = style.expect("the template is valid").progress_chars("━╸ ");
                let bar = ProgressBar::new(1).with_style(style).with_elapsed(start_time.elapsed());
                while receiver.recv_timeout(REFRESH_INTERVAL) == Err(RecvTimeoutError::Timeout) {
                    let progress = *latest_progress.lock().expect("the mutex is not poisoned");
                    update_bar(&bar, progress);
                }
                drop(bar.with_finish(ProgressFinish::AndClear));
            };
            (sender, std::thread::spawn(render_loop))
        });
        Self { latest_progress, render_thread }
    }

    /// Returns a monitor that updates the bar, and calls [`shutdown::mark_result_available`] at the
    /// first complete suite.
    pub fn create_monitor(&self) -> Monitor {
        let latest_progress = self.latest_progress.clone();
        let record_progress = move |progress| {
            let previous =
                latest_progress.lock().expect("the mutex is not poisoned").replace(progress);
            let is_complete = |progress| matches!(progress, Progress::Complete { .. });
            if is_complete(progress) && !previous.is_some_and(is_complete) {
                shutdown::mark_result_available();
            }
        };
        Monitor { stop: shutdown::get_stop_flag(), on_progress: Some(Box::new(record_progress)) }
    }
}

impl Drop for ProgressDisplay {
    fn drop(&mut self) {
        if let Some((sender, handle)) = self.render_thread.take() {
            drop(sender);
            let _ = handle.join();
        }
    }
}

fn update_bar(bar: &ProgressBar, progress: Option<Progress>) {
    let (position, length, message) = match progress {
        None => (0, 1, "making the first suite".to_owned()),
        Some(progress @ Progress::Covering { covered, entities, .. }) => {
            (covered, entities, progress.to_string())
        }
        Some(progress @ Progress::Complete { .. }) => {
            (1, 1, format!("{progress}; Ctrl-C keeps them"))
        }
    };
    bar.update(|state| {
        state.set_len(length);
        state.set_pos(position);
    });
    bar.set_message(message);
}
