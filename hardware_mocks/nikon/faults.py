"""What can go wrong with the simulated Nikon: name -> (lasting, description)."""

FAULTS: dict[str, tuple[bool, str]] = {
    "camera-off": (True, "The camera is switched off."),
    "camera-unplugged": (True, "The cable comes out while a frame is being transferred."),
    "camera-dropout": (False, "The link drops during one transfer, then returns."),
    "camera-claimed": (True, "Another program holds the camera."),
    "camera-busy": (True, "The camera starts an exposure and answers busy for ever."),
    "camera-busy-once": (False, "The camera refuses one exposure as busy."),
    "camera-hang-once": (False, "One exposure never finishes; reconnecting clears it."),
    "camera-low-battery": (True, "The battery is nearly flat, and an exposure would hang."),
    "camera-not-in-m": (True, "The mode dial is on Auto, which locks shutter and aperture."),
    "camera-autofocus": (True, "The focus switch is on AF, and the lens finds no focus."),
    "camera-burst": (True, "The release mode is continuous."),
    "camera-jpeg": (True, "The camera sends JPEG although it reports NEF."),
    "camera-undecodable": (True, "The camera sends High Efficiency NEF, which has no decoder."),
    "camera-truncated": (False, "One NEF arrives cut short."),
    "camera-stale-frame": (False, "One frame is an earlier exposure, sent again."),
    "camera-stuck-frame": (True, "Every frame is an earlier exposure, sent again."),
    "camera-settings-changed": (False, "The ISO is changed on the body just before one exposure."),
    "camera-settings-ignored": (True, "The camera acknowledges settings without applying them."),
    "camera-alternate-failures": (False, "Every second exposure fails, three times over."),
}
