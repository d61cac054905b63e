# Pagedex needs no configuration. To use this one: pagedex index -c config.yaml
# It indexes Pagedex's own docs. Apart from the source, every value shown is the default.
# Relative paths start at this file's folder. ${NAME} is the value of an environment variable.

sources:
  - name: pagedex-docs                # the source's identity; by default the folder's name
    url: docs                         # a folder, a file, or an s3://, sftp:// or smb:// URL
    include: []                       # .gitignore-style patterns; none means every file
    exclude: ["images/"]
    hidden: false                     # also index names that start with a dot
    follow_links: false               # follow symbolic links, in local folders
    hints: full                       # mtime, for mounts whose inodes and change times are unstable
    interval: 15m                     # how often `pagedex run` lists the whole source
    tags: {kind: manual}              # search with tag:kind=manual
    # path_tags: ['^/clients/(?P<client>[^/]+)/']   # named groups become tags: search with client:acme
    # sidecars: true                  # .meta.yml tags its folder, and NAME.meta.yml the file NAME
    # permissions: true               # each reader finds only what they may open: see docs/permissions.md
    # readers: ["group:legal"]        # only these readers find its files
    # link_prefix: "https://files.example.org/"   # a file's link becomes this and its path
    # strategy: best                  # see docs/strategies.md
    # options: {}                     # the settings of a remote store: see docs/sources.md

# Without url or cloud_id, the index is an SQLite file in the data folder.
elasticsearch:
  # url: https://localhost:9200       # Elasticsearch 8 or 9, or OpenSearch 2 or 3
  # api_key: "${ES_API_KEY}"          # or username and password
  # ca_certificate: http_ca.crt
  index: pagedex

parsing:
  preset: default                     # or maximum-metadata, try-each, fastest
  docx_pages: auto                    # how Word's pages are found: see docs/word-pages.md
  ocr: {mode: auto}                   # or always, never; add languages: [eng, deu]
  passwords: []                       # tried on encrypted files, e.g. ["${PDF_PASSWORD}"]
  rules: []
  # rules:
  #   - {parser: empty, mime: ["video/*"]}
  #   - {strategy: best, mime: [application/pdf], path: ["contracts/**"], parsers: [pymupdf, pdfium]}

limits:                               # docs/configuration.md lists them all
  parse_seconds: 120                  # an attempt's time without finishing a page
  memory_mb: 2048                     # for each worker
  max_file_bytes: 1GiB
  max_container_bytes: 10GiB          # archives and mailboxes
  # max_deletes: 100                  # hold back more deletions than this in one pass

# search: {synonyms: synonyms.txt}    # lines such as: car, automobile

daemon:
  listen: 127.0.0.1:8480              # any other address needs a token
  # token: "${PAGEDEX_TOKEN}"
  # allowed_hosts: [search.example.org]   # the names under which a proxy serves it
  watch: true                         # false leaves changes to each source's interval
  settle_seconds: 0.5                 # how long a changed file must be quiet before it is read
  log_format: text                    # or json

# access:                             # who is asking: see docs/permissions.md
#   user_header: X-Forwarded-User     # or ldap
#   admins: ["group:it"]

# embeddings: {model: Xenova/all-MiniLM-L6-v2}   # also rank questions by meaning; needs pagedex[semantic]

# data: /var/lib/pagedex              # by default, the user's data folder
# workers: 4                          # by default, one for each core
# cluster: tcp://scheduler:8786       # parse on a Dask cluster: see docs/scaling.md
# shard: 1/2                          # be one of several coordinators
