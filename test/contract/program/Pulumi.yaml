name: contract
runtime:
  name: nodejs
  options:
    typescript: false
