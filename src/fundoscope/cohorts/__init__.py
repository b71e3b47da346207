"""Tables, patient-level splits, copies and grader consensus."""
