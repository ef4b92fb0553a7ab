"""One simulated cabinet, seen through a PTP/IP Nikon and serial devices on ptys."""
