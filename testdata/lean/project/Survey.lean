import Survey.Report
