"""One applicant's reasons and counterfactuals, and made-up applicants."""
