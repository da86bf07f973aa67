"""Gets feedback back to students, in the forms that each LMS takes in bulk."""
