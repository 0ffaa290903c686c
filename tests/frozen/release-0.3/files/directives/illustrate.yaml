description: Add a picture.
requires_state: {page.words: {ge: 100}}
