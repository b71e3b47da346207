"""The field's vocabulary and the referral rules."""
