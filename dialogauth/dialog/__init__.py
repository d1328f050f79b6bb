"""Login and enrolment as state machines that do no input or output."""
