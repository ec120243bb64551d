//! Results as text for a terminal.

use std::path::Path;

use lapwing::diagnose::assess::trend::{self, Trend};
use lapwing::diagnose::assess::words::{self, count, duration};
use lapwing::job::operator::{FlightReport, Trained, Vehicle};

const WIDTH: usize = 100;

/// One flight in full, or a headline for each of several.
pub fn diagnosed(reports: &[FlightReport], vehicle: Option<&Vehicle>) -> String {
    let mut page = Page::default();
    if reports.iter().all(|report| report.file == reports[0].file) {
        reports.iter().for_each(|report| page.flight(report));
    } else {
        page.batch(reports);
    }
    if let Some(vehicle) = vehicle {
        page.trends(vehicle, &vehicle.trends());
    }
    page.finish()
}

pub fn trained(trained: &Trained, output: Option<&Path>) -> String {
    let Trained { vehicle, left_out, trends, .. } = trained;
    let airborne_s = vehicle.history.iter().map(|record| record.airborne_s).sum();
    let flights = count(vehicle.history.len(), "flight");
    let mut page = Page::default();
    page.heading(&format!("Learned {} from {flights}, {} in the air", vehicle.name, duration(airborne_s)));
    for record in &vehicle.history {
        page.paragraph("  ", &format!("{} ({})", record.file, duration(record.airborne_s)));
    }
    if !left_out.is_empty() {
        page.heading("Left out");
        left_out.iter().for_each(|log| page.paragraph("  - ", &format!("{}: {}", log.file, log.reason)));
    }
    page.trends(vehicle, trends);
    if let Some(output) = output {
        page.heading(&format!("Saved as {}", output.display()));
    }
    page.finish()
}

/// A log or a file's name must not be able to send commands to the terminal.
pub fn printable(text: &str) -> String {
    text.replace(char::is_control, " ")
}

#[derive(Default)]
struct Page {
    lines: Vec<String>,
}

impl Page {
    fn flight(&mut self, report: &FlightReport) {
        let diagnosis = &report.diagnosis;
        self.heading(&format!("{}: {}", report.title(&report.file), diagnosis.concern().label()));
        self.paragraph("  ", &diagnosis.headline);
        report.notes.iter().for_each(|note| self.paragraph("  Note: ", note));
        if diagnosis.airborne.is_empty() && diagnosis.advice.is_empty() {
            return;
        }
        self.heading("Outcome");
        self.paragraph("  ", &format!("{} Airborne for {}.", diagnosis.outcome.text, duration(diagnosis.airborne_s())));
        for (number, found) in (1..).zip(&diagnosis.findings) {
            self.heading(&format!("Finding {number}: {}, {}", found.finding.sensor.label(), found.finding.kind));
            let told = format!("{} {}", found.text, found.action);
            if !diagnosis.headline.contains(&told) {
                self.paragraph("  ", &told);
            }
            found.evidence.iter().for_each(|line| self.paragraph("  - ", line));
        }
        if !diagnosis.advice.is_empty() {
            self.heading("Advice");
        }
        for advice in &diagnosis.advice {
            self.paragraph("  - ", &format!("{}{}", if advice.severe { "Severe: " } else { "" }, advice.text));
        }
        self.heading("Sensors");
        let width = diagnosis.sensors.iter().map(|status| words::part(status).chars().count()).max().unwrap_or(0);
        for status in &diagnosis.sensors {
            let visible = words::visible_bias(status).map(|bias| format!(" A sudden bias of {bias} would show."));
            let columns = format!("  {:width$}  {:16}", words::part(status), words::status(status.status));
            self.paragraph(&columns, &format!("{}{}", status.reason, visible.unwrap_or_default()));
        }
    }

    fn batch(&mut self, reports: &[FlightReport]) {
        let mut tally = Vec::new();
        for group in reports.chunk_by(|a, b| a.diagnosis.concern() == b.diagnosis.concern()) {
            let label = group[0].diagnosis.concern().label();
            self.heading(label);
            for report in group {
                self.lines.push(format!("  {}", report.title(&report.file)));
                self.paragraph("    ", &report.diagnosis.headline);
                report.notes.iter().for_each(|note| self.paragraph("    Note: ", note));
                for advice in report.diagnosis.advice.iter().filter(|advice| !advice.severe) {
                    self.paragraph("    - ", &advice.text);
                }
            }
            tally.push(format!("  {:>4}  {label}", group.len()));
        }
        self.heading(&count(reports.len(), "flight"));
        self.lines.extend(tally);
    }

    fn trends(&mut self, vehicle: &Vehicle, trends: &[Trend]) {
        self.heading(&format!("Trends of {} over {}", vehicle.name, count(vehicle.history.len(), "flight")));
        self.paragraph("  ", &trend::summary(trends));
        trends.iter().filter(|trend| trend.needs_attention).for_each(|trend| self.paragraph("  - ", &trend.text));
    }

    fn heading(&mut self, text: &str) {
        self.lines.extend((!self.lines.is_empty()).then(String::new));
        self.lines.push(text.into());
    }

    /// Wraps `text`, with `lead` before its first line and as much space before the others.
    fn paragraph(&mut self, lead: &str, text: &str) {
        let indent = lead.chars().count();
        let mut line = lead.to_owned();
        for (index, word) in text.split_whitespace().enumerate() {
            if index > 0 && line.chars().count() + 1 + word.chars().count() > WIDTH {
                self.lines.push(std::mem::replace(&mut line, " ".repeat(indent)));
            } else if index > 0 {
                line.push(' ');
            }
            line.push_str(word);
        }
        self.lines.push(line);
    }

    fn finish(self) -> String {
        self.lines.iter().map(|line| printable(line)).collect::<Vec<_>>().join("\n")
    }
}
