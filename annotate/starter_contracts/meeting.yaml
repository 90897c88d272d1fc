title: Meeting city
description: |
  Say in which city the meeting takes place.

  A city that is named for another reason, such as a head office or a delivery address,
  does **not** count.
x-locale: en-GB
x-families: [single_city, several_roles, no_meeting_city, out_of_catalogue]
type: object
properties:
  meeting_city:
    type: [string, "null"]
    title: Meeting city
    description: Absent only when the document does not give the meeting's city.
    x-catalogue: [Paris, Lyon, Madrid, Lima, Bogotá]
    x-aliases:
      Bogotá: [Bogota]
      Marseille: [Marseilles, Marsella]
required: [meeting_city]
additionalProperties: false
