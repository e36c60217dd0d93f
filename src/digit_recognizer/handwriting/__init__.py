"""From a picture to its digits: picture -> ink -> lines of pieces -> 28 x 28 glyphs -> reading."""
