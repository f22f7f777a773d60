"""Reports, sanctions and the audit trail. `api` is the players' side, and `panel` the staff's."""
