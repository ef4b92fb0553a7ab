"""What is shown or sent out: certificates, reports, exports, and the rows of both faces."""
