"""The versioned store of profiles, by camera and booth. It knows nothing of estimation."""
