"""From files to `Digits`. Nothing here knows of networks."""
