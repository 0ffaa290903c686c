description: Proofread the page.
