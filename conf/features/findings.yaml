_target_: bearinglab.features.findings.Findings
