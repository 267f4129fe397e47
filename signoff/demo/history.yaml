# Invented conversations, oldest first. A turn is what the person typed, `agent:` a reply, or
# `run:` a shell command, with `fails:` its error.

- turns:
    - I live in Porto. I'm a backend developer and I mostly write Go. What is a quiet place to work from?
    - agent: The municipal library has long tables and good light.
    - Keep your answers short, in bullet points, from now on.
    - agent: "- Will do."

- project: shop
  turns:
    - Add zod for the checkout form. Always install packages with npm in this repo.
    - run: npm install zod
    - agent: zod is installed, and the checkout form now has a schema.

- turns:
    - I'm vegetarian. I have two cats. Suggest a quick dinner.
    - agent: Chickpeas with spinach and lemon take fifteen minutes.
    - I prefer metric units.

- project: shop
  turns:
    - Cut a patch release with the coupon fix.
    - &bump {run: pnpm version patch}
    - &build {run: pnpm run build}
    - &notes {run: pnpm run changelog}
    - &publish {run: pnpm publish --access public}
    - agent: Version 1.4.1 is published.
    - Thanks, that worked.

- project: shop
  turns:
    - The cart total is off by a cent. Find out why and run the tests.
    - &no-database
      run: pytest tests/cart
      fails: "psycopg.OperationalError: connection to server on port 5433 failed: Connection refused"
    - &database {run: docker compose up -d testdb}
    - run: pytest tests/cart
    - agent: Tax was rounded for each line instead of once. The tests pass now.

- project: shop
  turns:
    - Answer the review comments on pull request 212
    - run: gh pr view 212 --comments
    - run: gh pr checkout 212
    - run: gh pr comment 212 --body "Done"
    - run: scripts/resolve-threads.sh 212
    - agent: All three comments are answered.

- project: blog
  turns:
    - Publish the new post about tide tables.
    - &site {run: hugo --minify}
    - &links {run: lychee public}
    - &upload {run: rclone sync public site:blog}
    - agent: The post is live.
    - Good, thank you.

- project: shop
  turns:
    - Please answer the review comments on pull request 215
    - run: gh pr view 215 --comments
    - run: gh pr checkout 215
    - run: gh pr comment 215 --body "Renamed as asked"
    - run: scripts/resolve-threads.sh 215
    - agent: I renamed the helper and replied.

- project: shop
  turns:
    - We need a patch release for the invoice typo.
    - *bump
    - *build
    - *notes
    - *publish
    - agent: Version 1.4.2 is published.
    - Great.

- project: blog
  turns:
    - I fixed a broken image. Put the site up again.
    - *site
    - *links
    - *upload
    - agent: The site is up to date.
    - Perfect.

- project: shop
  turns:
    - Refunds ignore the shipping fee. Fix that.
    - {<<: *no-database, run: pytest tests/refunds}
    - *database
    - run: pytest tests/refunds
    - agent: The fee is refunded too now, and the tests pass.

- project: shop
  turns:
    - Address the review comments on pull request 219 and reply to them
    - run: gh pr view 219 --comments
    - run: gh pr checkout 219
    - run: gh pr comment 219 --body "Added the test"
    - run: scripts/resolve-threads.sh 219
    - agent: The missing test is added, and I replied.

- project: blog
  turns:
    - Deploy the blog with the new footer.
    - *site
    - *links
    - *upload
    - agent: It is deployed.
    - Looks good, thanks.

- project: shop
  turns:
    - Go through the review comments on pull request 224 and answer them
    - run: gh pr view 224 --comments
    - run: gh pr checkout 224
    - run: gh pr comment 224 --body "Fixed"
    - run: scripts/resolve-threads.sh 224
    - agent: Both comments are dealt with.

- project: shop
  turns:
    - Ship the currency fix as a patch.
    - *bump
    - *build
    - *notes
    - *publish
    - agent: Version 1.4.3 is published.
    - Nice, thanks.

- project: shop
  turns:
    - Reply to the review comments on pull request 230
    - run: gh pr view 230 --comments
    - run: gh pr checkout 230
    - run: gh pr comment 230 --body "Split into two commits"
    - run: scripts/resolve-threads.sh 230
    - agent: I split the commit and replied.

- project: blog
  turns:
    - Resize the header images.
    - &no-library
      run: python scripts/resize.py
      fails: "ModuleNotFoundError: No module named 'PIL'"
    - &with-uv {run: uv run python scripts/resize.py}
    - agent: Twelve images are resized.

- project: blog
  turns:
    - The gallery thumbnails are too large. Shrink them.
    - *no-library
    - *with-uv
    - agent: The thumbnails are 320 pixels wide now.

# Everything from here on arrives after the first review.

- recent: true
  project: blog
  turns:
    - Triage the new bug reports
    - run: gh issue list --label bug --state open
    - run: gh issue view 31
    - run: scripts/file-on-board.sh 31
    - agent: One report is new. It is labelled now.

- recent: true
  project: blog
  turns:
    - Please triage the bug reports that came in overnight
    - run: gh issue list --label bug --state open
    - run: gh issue view 34
    - run: scripts/file-on-board.sh 34
    - agent: The broken feed link is labelled.

- recent: true
  project: blog
  turns:
    - Triage the open bug reports and label them
    - run: gh issue list --label bug --state open
    - run: gh issue view 37
    - run: scripts/file-on-board.sh 37
    - agent: The report about dark mode is labelled.

- recent: true
  project: blog
  turns:
    - Go through the new bug reports and triage them
    - run: gh issue list --label bug --state open
    - run: gh issue view 38
    - run: scripts/file-on-board.sh 38
    - agent: It repeats an older report, and is labelled.

- recent: true
  project: blog
  turns:
    - Triage this week's bug reports
    - run: gh issue list --label bug --state open
    - run: gh issue view 42
    - run: scripts/file-on-board.sh 42
    - agent: The slow gallery is labelled.

- recent: true
  project: shop
  turns:
    - Add date-fns for the delivery estimate.
    - run: npm install date-fns
    - That rewrote the lockfile. From now on use pnpm in this repo, never npm.
    - run: git restore pnpm-lock.yaml && pnpm add date-fns
    - agent: date-fns is added with pnpm, and the lockfile is intact.

- recent: true
  turns:
    - I moved to Lisbon last month. Which market is good for vegetables?
    - agent: "- The one by the river opens early on Saturdays."
    - I'm allergic to peanuts.

- recent: true
  project: shop
  turns:
    - The staging data is a mess. Reset it.
    - run: rm -rf var/staging-uploads
    - run: ./manage.py flush --no-input --database staging
    - run: ./manage.py loaddata catalogue --database staging
    - agent: Staging has the sample catalogue again.
    - Save this as a skill called reset-the-staging-data.

- recent: true
  project: shop
  turns:
    - Always ask me before you change a migration.
    - agent: "- Understood."
